//! A self-contained `report.html`.

use askama::Template;
use shakmaty::{Chess, Position};

use super::{TextTable, board};
use crate::fen::fen_of;

pub(crate) struct Diagram {
    pub svg: String,
    pub title: String,
    pub caption: String,
    pub fen: Option<String>,
}

impl Diagram {
    pub fn of(position: &Chess, title: String, caption: String) -> Diagram {
        Diagram {
            svg: board::inline(position.board(), shakmaty::Color::White, &[]),
            title,
            caption,
            fen: Some(fen_of(position)),
        }
    }
}

pub(super) fn analysis_link(fen: &str) -> String {
    format!("https://lichess.org/analysis/standard/{}", fen.replace(' ', "_"))
}

enum Block {
    Heading(String),
    /// A heading that begins a printed page, and that the contents list.
    Chapter(String),
    Subheading(String),
    Contents,
    /// A diagram, with paragraphs beside it. Each has a bold start.
    Exhibit(Diagram, Vec<(String, String)>),
    Text(String),
    Plot {
        svg: String,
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
    blocks: Vec<Block>,
    /// Each plot's file name and SVG.
    pub(super) plots: Vec<(String, String)>,
}

impl Page {
    pub fn new(title: impl Into<String>, lead: impl Into<String>) -> Page {
        Page { title: title.into(), lead: lead.into(), blocks: Vec::new(), plots: Vec::new() }
    }

    fn add(&mut self, block: Block) -> &mut Page {
        self.blocks.push(block);
        self
    }

    pub fn heading(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Block::Heading(text.into()))
    }

    pub(super) fn chapter(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Block::Chapter(text.into()))
    }

    pub(super) fn subheading(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Block::Subheading(text.into()))
    }

    /// Links to the chapters.
    pub(super) fn contents(&mut self) -> &mut Page {
        self.add(Block::Contents)
    }

    pub(super) fn exhibit(&mut self, diagram: Diagram, paragraphs: Vec<(String, String)>) -> &mut Page {
        self.add(Block::Exhibit(diagram, paragraphs))
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Page {
        self.add(Block::Text(text.into()))
    }

    pub fn table(&mut self, table: TextTable) -> &mut Page {
        self.add(Block::Table(table))
    }

    pub(super) fn diagrams(&mut self, diagrams: impl IntoIterator<Item = Diagram>) -> &mut Page {
        self.add(Block::Diagrams(diagrams.into_iter().collect()))
    }

    pub(super) fn plot(&mut self, name: impl Into<String>, svg: String, caption: impl Into<String>) -> &mut Page {
        let name = name.into();
        self.plots.push((name.clone(), svg.clone()));
        self.add(Block::Plot { svg, name, caption: caption.into() })
    }

    fn pieces(&self) -> &str {
        &board::PIECES
    }
}
