//! Runs the `console` examples of the README and the docs. Each line shown must appear, in order; `...` skips.

use std::fs;

use crate::command::{Desk, FAMOUS, Ran, TABLES};

#[test]
fn the_examples_print_what_they_show() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut examples = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let desk = Desk::new();
        let text = fs::read_to_string(&page).unwrap();
        desk.write("notebooks/famous.pgn", fs::read(FAMOUS).unwrap());
        for example in text
            .split("```console\n")
            .skip(1)
            .flat_map(|block| block.split("```").next().unwrap().split("$ halfmove ").skip(1))
        {
            let (line, shown) = example.split_once('\n').unwrap();
            let ran = Ran::of(desk.command(line).env("SYZYGY_PATH", TABLES));
            assert!(ran.code < 2, "{line}: {}", ran.stderr);
            let printed = format!("{} {}", ran.stdout, ran.stderr)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let mut rest = printed.as_str();
            for expected in shown.lines().filter(|line| line.trim() != "...") {
                let expected = expected.split_whitespace().collect::<Vec<_>>().join(" ");
                rest = rest
                    .split_once(&expected)
                    .unwrap_or_else(|| {
                        panic!(
                            "{}: `{line}` does not print `{expected}`:\n{}",
                            page.display(),
                            ran.stdout
                        )
                    })
                    .1;
            }
            examples += 1;
        }
    }
    assert!(examples >= 10);
}
