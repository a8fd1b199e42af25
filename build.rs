//! Lists the tables that the binary embeds: up to four men, and KRBvKR. Tells the code if it is not optimised.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=tables");
    // Without optimisation every inlined vector keeps a place on the stack, and one sweep would take megabytes.
    if env::var_os("OPT_LEVEL").is_some_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
    let mut entries = Vec::new();
    for entry in fs::read_dir("tables")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if let Some((endgame, "rtbw" | "rtbz")) = name.split_once('.')
            && (endgame.len() <= "KRvKN".len() || endgame == "KRBvKR")
        {
            entries.push(format!(
                r#"("{name}", include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tables/{name}")))"#
            ));
        }
    }
    entries.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(
        Path::new(&out).join("embedded.rs"),
        format!("&[{}]", entries.join(",\n")),
    )
}
