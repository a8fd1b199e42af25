//! The source keeps to the plan of docs/architecture.md: imports name their module, run one way, and make no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// From the lowest up. A wing may import only from those before it.
const WINGS: [&str; 9] = [
    "system", "chess", "syzygy", "engine", "judge", "analysis", "teach", "report", "cli",
];
/// Single files that every wing may use.
const COMMON: [&str; 2] = ["error", "words"];

/// A path from the crate's root, such as `["engine", "store", "Store"]`.
type ModulePath = Vec<String>;

struct Import {
    file: String,
    from: ModulePath,
    to: ModulePath,
}

/// Every path into the crate that some code names. Tests may look where they like, and so may comments.
fn imports_of(file: &str, code: &str) -> Vec<Import> {
    let from: ModulePath = file
        .trim_end_matches(".rs")
        .split('/')
        .filter(|&part| part != "mod")
        .map(Into::into)
        .collect();
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(|line| line.split(|c: char| !(c.is_alphanumeric() || "_:{".contains(c))));

    let mut imports = Vec::new();
    for word in words.filter(|word| word.contains("::")) {
        let mut parts = word.split("::").peekable();
        let mut to = match parts.peek() {
            Some(&"crate" | &"halfmove") => {
                parts.next();
                Vec::new()
            }
            Some(&"super") => from.clone(),
            _ => continue,
        };
        while parts.next_if_eq(&"super").is_some() {
            to.pop();
        }
        to.extend(parts.map(String::from));
        imports.push(Import {
            file: file.into(),
            from: from.clone(),
            to,
        });
    }
    imports
}

fn imports() -> Vec<Import> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let is_exempt = ["lib.rs", "main.rs", "tests.rs", "fuzz.rs"]
            .iter()
            .any(|name| path.ends_with(name));
        if file.ends_with(".rs") && !is_exempt {
            imports.extend(imports_of(&file, &fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(imports.len() > 1000, "{}", imports.len());
    imports
}

/// The imports that go through the crate's root, or up to a later wing.
fn misdirected(imports: &[Import]) -> Vec<String> {
    let height = |path: &ModulePath| WINGS.iter().position(|wing| *wing == path[0]);
    let is_common = |path: &ModulePath| COMMON.contains(&path[0].as_str());
    let is_allowed = |import: &&Import| match (height(&import.from), height(&import.to)) {
        (Some(from), Some(to)) => to <= from,
        (Some(_), None) => is_common(&import.to),
        // An error names the endgame or the table that it is about.
        (None, _) => is_common(&import.from) && (is_common(&import.to) || import.to[0] == "chess"),
    };
    let wrong = imports.iter().filter(|import| !is_allowed(import));
    wrong
        .map(|import| format!("{}: {}", import.file, import.to.join("::")))
        .collect()
}

/// The module within a wing that a path leads into, such as `engine::store`. A wing's own `mod.rs` is none.
fn room(path: &ModulePath) -> Option<String> {
    match &path[..] {
        [common, ..] if COMMON.contains(&common.as_str()) => Some(common.clone()),
        [wing, room, ..] if room.starts_with(char::is_lowercase) => Some(format!("{wing}::{room}")),
        _ => None,
    }
}

/// The rooms that lie on a cycle, with those that each imports.
fn on_a_cycle(imports: &[Import]) -> BTreeMap<String, BTreeSet<String>> {
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for import in imports {
        if let (Some(from), Some(to)) = (room(&import.from), room(&import.to))
            && from != to
        {
            graph.entry(from).or_default().insert(to);
        }
    }
    // Take away the rooms that import none of the rest, or that none of the rest imports, until none can go.
    loop {
        let before = graph.clone();
        graph.retain(|room, imported| {
            imported.retain(|other| before.contains_key(other));
            !imported.is_empty() && before.values().any(|others| others.contains(room))
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn imports_name_their_module_and_run_down_the_wings() {
    assert_eq!(misdirected(&imports()), [""; 0]);
}

#[test]
fn no_modules_import_one_another_in_a_circle() {
    assert_eq!(on_a_cycle(&imports()), BTreeMap::new());
}

#[test]
fn the_checks_find_what_they_look_for() {
    let mut imports = imports_of(
        "engine/store/mod.rs",
        "use crate::engine::plan::Source;\nuse crate::Verdict;",
    );
    imports.extend(imports_of(
        "engine/plan/view.rs",
        "use super::super::store::Store;\nuse crate::judge::{Judge};",
    ));
    assert_eq!(
        misdirected(&imports),
        ["engine/store/mod.rs: Verdict", "engine/plan/view.rs: judge::{Judge"]
    );
    assert_eq!(
        Vec::from_iter(on_a_cycle(&imports).into_keys()),
        ["engine::plan", "engine::store"]
    );
}
