//! A self-contained `report.html`.

use askama::Template;
use halfmove::chess::fen::fen_of;
use shakmaty::{Chess, Color, Move, Position};

use super::charts::{Drawing, Width};
use super::{TextTable, board};

pub(crate) struct Diagram {
    pub svg: String,
    pub title: String,
    pub caption: String,
    pub fen: Option<String>,
}

impl Diagram {
    /// Each arrow is a move and its colour.
    pub fn with_arrows(position: &Chess, arrows: &[(Move, &str)]) -> Diagram {
        let arrows: String = arrows
            .iter()
            .map(|&(step, color)| board::arrow(step, Color::White, color))
            .collect();
        let drawing = board::drawing(position.board(), Color::White, &[]) + &arrows;
        Diagram {
            svg: board::element(position.board(), &drawing),
            ..Diagram::of(position, String::new(), String::new())
        }
    }

    pub fn of(position: &Chess, title: String, caption: String) -> Diagram {
        Diagram {
            svg: board::inline(position.board(), Color::White, &[]),
            title,
            caption,
            fen: Some(fen_of(position)),
        }
    }
}

pub(super) fn analysis_link(fen: &str) -> String {
    format!("https://lichess.org/analysis/standard/{}", fen.replace(' ', "_"))
}

enum Element {
    Heading(String),
    /// A heading that begins a printed page.
    Chapter(String),
    Subheading(String),
    /// A diagram, with paragraphs beside it. Each has a bold start.
    Exhibit(Diagram, Vec<(String, String)>),
    Text(String),
    Plot {
        svg: String,
        for_phones: String,
        name: String,
        caption: String,
    },
    Table(TextTable),
    Diagrams(Vec<Diagram>),
}

#[derive(Template)]
#[template(path = "report.html")]
pub(crate) struct Page {
    title: String,
    lead: String,
    blocks: Vec<Element>,
    /// Each plot's file name and SVG.
    pub(super) plots: Vec<(String, String)>,
}

impl Page {
    pub fn new(title: impl Into<String>, lead: impl Into<String>) -> Page {
        Page {
            title: title.into(),
            lead: lead.into(),
            blocks: Vec::new(),
            plots: Vec::new(),
        }
    }

    fn add(&mut self, block: Element) -> &mut Page {
        self.blocks.push(block);
        self
    }

    pub fn heading(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Element::Heading(text.into()))
    }

    pub(super) fn chapter(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Element::Chapter(text.into()))
    }

    pub(super) fn subheading(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Element::Subheading(text.into()))
    }

    pub(super) fn exhibit(&mut self, diagram: Diagram, paragraphs: Vec<(String, String)>) -> &mut Page {
        self.add(Element::Exhibit(diagram, paragraphs))
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Element::Text(text.into()))
    }

    pub fn table(&mut self, table: TextTable) -> &mut Page {
        self.add(Element::Table(table))
    }

    pub(super) fn diagrams(&mut self, diagrams: impl IntoIterator<Item = Diagram>) -> &mut Page {
        self.add(Element::Diagrams(diagrams.into_iter().collect()))
    }

    pub(super) fn plot(
        &mut self,
        name: impl Into<String>,
        chart: &dyn Drawing,
        caption: impl Into<String>,
    ) -> &mut Page {
        let name = name.into();
        let svg = chart.svg(Width::Page);
        self.plots.push((name.clone(), svg.clone()));
        self.add(Element::Plot {
            svg,
            for_phones: chart.svg(Width::Phone),
            name,
            caption: caption.into(),
        })
    }

    /// Each heading, with the number of its block.
    fn contents(&self) -> Vec<(usize, &str)> {
        let blocks = (1..).zip(&self.blocks);
        blocks
            .filter_map(|(number, block)| {
                if let Element::Heading(text) | Element::Chapter(text) = block {
                    Some((number, &**text))
                } else {
                    None
                }
            })
            .collect()
    }

    /// The part that a row's first cell names, or whose heading begins with that name and a colon.
    fn part_for(&self, cell: &str) -> Option<usize> {
        let name = cell.trim_end_matches(" ~");
        self.contents()
            .into_iter()
            .find(|(_, heading)| *heading == name || heading.split_once(": ").is_some_and(|(start, _)| start == name))
            .map(|(number, _)| number)
    }

    /// Whether the page has this word, and so should explain it.
    fn speaks_of(&self, word: &str) -> bool {
        let has = |text: &str| text.to_lowercase().contains(word);
        has(&self.lead)
            || self.blocks.iter().any(|block| match block {
                Element::Text(text) => has(text),
                Element::Plot { svg, caption, .. } => has(svg) || has(caption),
                Element::Table(table) => table
                    .columns
                    .iter()
                    .map(|(name, _)| name)
                    .chain(table.rows.iter().flatten())
                    .any(|cell| has(cell)),
                Element::Diagrams(diagrams) => diagrams
                    .iter()
                    .any(|diagram| has(&diagram.title) || has(&diagram.caption)),
                Element::Exhibit(_, paragraphs) => paragraphs.iter().any(|(_, text)| has(text)),
                Element::Heading(_) | Element::Chapter(_) | Element::Subheading(_) => false,
            })
    }

    fn pieces(&self) -> &str {
        &board::PIECES
    }
}
