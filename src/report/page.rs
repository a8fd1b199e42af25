//! A self-contained `report.html`.

use askama::Template;
use halfmove::chess::fen::fen_of;
use shakmaty::{Chess, Color, Move, Position};

use super::charts::{Drawing, Width};
use super::{TextTable, board};

/// A board on a page, with what stands under it.
pub(crate) struct Diagram {
    pub svg: String,
    pub title: String,
    pub caption: String,
    pub fen: Option<String>,
}

impl Diagram {
    pub fn of(position: &Chess, title: String, caption: String) -> Diagram {
        Diagram {
            title,
            caption,
            ..Diagram::with_arrows(position, &[])
        }
    }

    /// Each arrow is a move and its colour.
    pub fn with_arrows(position: &Chess, arrows: &[(Move, &str)]) -> Diagram {
        let mut drawing = board::drawing(position.board(), Color::White, &[]);
        for &(mv, color) in arrows {
            drawing += &board::arrow(mv, Color::White, color);
        }
        Diagram::drawn(position, &drawing)
    }

    /// With a drawing of the caller's, and no title or caption.
    pub(super) fn drawn(position: &Chess, drawing: &str) -> Diagram {
        Diagram {
            svg: board::element(position.board(), drawing),
            title: String::new(),
            caption: String::new(),
            fen: Some(fen_of(position)),
        }
    }
}

/// Its start, in bold, and the rest.
pub(super) type Paragraph = (String, String);

pub(super) fn analysis_link(fen: &str) -> String {
    format!("https://lichess.org/analysis/standard/{}", fen.replace(' ', "_"))
}

enum Element {
    Heading(String),
    /// A heading that begins a printed page.
    Chapter(String),
    Subheading(String),
    /// A diagram, with paragraphs beside it.
    Exhibit(Diagram, Vec<Paragraph>),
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

impl Element {
    /// The text that a reader sees in it, other than headings.
    fn texts(&self) -> Vec<&String> {
        match self {
            Element::Heading(_) | Element::Chapter(_) | Element::Subheading(_) => Vec::new(),
            Element::Exhibit(_, paragraphs) => paragraphs.iter().map(|(_, text)| text).collect(),
            Element::Text(text) => vec![text],
            Element::Plot { svg, caption, .. } => vec![svg, caption],
            Element::Table(table) => {
                let names = table.columns.iter().map(|column| &column.name);
                names.chain(table.rows.iter().flatten()).collect()
            }
            Element::Diagrams(diagrams) => {
                let texts = diagrams.iter().flat_map(|diagram| [&diagram.title, &diagram.caption]);
                texts.collect()
            }
        }
    }
}

/// A line of the table of contents.
struct Part<'a> {
    /// That of the heading's block, from 1.
    number: usize,
    heading: &'a str,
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

    pub(super) fn exhibit(&mut self, diagram: Diagram, paragraphs: Vec<Paragraph>) -> &mut Page {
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

    fn contents(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for (number, block) in (1..).zip(&self.blocks) {
            if let Element::Heading(heading) | Element::Chapter(heading) = block {
                parts.push(Part { number, heading });
            }
        }
        parts
    }

    /// The part that a row's first cell names, or whose heading begins with that name and a colon.
    fn part_for(&self, cell: &str) -> Option<usize> {
        // The mark of a sample is no part of the name.
        let name = cell.trim_end_matches(" ~");
        let is_named = |part: &Part| match part.heading.strip_prefix(name) {
            Some(rest) => rest.is_empty() || rest.starts_with(": "),
            None => false,
        };
        self.contents().into_iter().find(is_named).map(|part| part.number)
    }

    /// Whether the page has this word, and so should explain it.
    fn speaks_of(&self, word: &str) -> bool {
        let mut texts = self.blocks.iter().flat_map(Element::texts).chain([&self.lead]);
        texts.any(|text| text.to_lowercase().contains(word))
    }

    fn pieces(&self) -> &str {
        &board::PIECES
    }
}
