//! `halfmove completions` and `halfmove man`

use std::io;
use std::io::Write;

use clap::CommandFactory;
use clap::builder::StyledStr;
use clap_mangen::roff::{Roff, bold, roman};
use halfmove::error::Result;

use super::Cli;
use crate::report::{FONT_LICENCE, Format, Output};

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove completions bash > ~/.local/share/bash-completion/completions/halfmove
  halfmove completions fish > ~/.config/fish/completions/halfmove.fish")]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

/// Print the man page, which ends with the licences
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove man > ~/.local/share/man/man1/halfmove.1")]
pub(super) struct Man {}

fn print(bytes: &[u8]) -> Result<()> {
    Output::new(Format::Text, None, None)?.print(bytes)
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "halfmove", &mut script);
        print(&script)
    }
}

/// `--limit N`, or `ENDGAME`.
fn name_of(argument: &clap::Arg) -> String {
    let mut words = Vec::from_iter(argument.get_long().map(|long| format!("--{long}")));
    if argument.get_action().takes_values() {
        words.extend(
            argument
                .get_value_names()
                .unwrap_or_default()
                .iter()
                .map(ToString::to_string),
        );
    }
    if words.is_empty() {
        argument.get_id().as_str().to_uppercase()
    } else {
        words.join(" ")
    }
}

/// A section for each command under this one, and under those, so that one page holds them all.
fn describe(parent: &clap::Command, path: &str, page: &mut Vec<u8>) -> io::Result<()> {
    let plain = |text: Option<&StyledStr>| roman(text.map(ToString::to_string).unwrap_or_default());
    for command in parent.get_subcommands() {
        let path = format!("{path} {}", command.get_name());
        let mut roff = Roff::new();
        roff.control("SH", [path.to_uppercase().as_str()]);
        roff.text([plain(command.get_about())]);
        for argument in command.get_arguments() {
            roff.control("TP", []);
            roff.text([bold(name_of(argument))]);
            roff.text([plain(argument.get_help())]);
        }
        // The examples keep their lines.
        roff.control("PP", []).control("nf", []);
        roff.text([plain(command.get_after_help())]);
        roff.control("fi", []);
        page.write_all(roff.to_roff().as_bytes())?;
        describe(command, &path, page)?;
    }
    Ok(())
}

/// The binary embeds a font, whose notice must go with every copy.
fn add_licences(page: &mut Vec<u8>) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", ["LICENCES"]);
    roff.text([roman(
        "halfmove is under the GNU GPL, version 3 or later. It embeds the font DejaVu Sans:",
    )]);
    roff.control("PP", []).control("nf", []);
    roff.text([roman(FONT_LICENCE)]);
    roff.control("fi", []);
    page.write_all(roff.to_roff().as_bytes())
}

impl Man {
    pub fn run(self) -> Result<()> {
        let manual = clap_mangen::Man::new(Cli::command());
        let mut page = Vec::new();
        let sections = [
            clap_mangen::Man::render_title,
            clap_mangen::Man::render_name_section,
            clap_mangen::Man::render_synopsis_section,
            clap_mangen::Man::render_options_section,
        ];
        let written = sections.into_iter().try_for_each(|section| section(&manual, &mut page));
        written
            .and_then(|()| describe(&Cli::command(), "halfmove", &mut page))
            .and_then(|()| add_licences(&mut page))
            .expect("writing to memory does not fail");
        print(&page)
    }
}
