//! Lists `src/providers/descriptions/`, so that a new provider is a new file and no Rust.

use std::path::PathBuf;
use std::{env, fs, io};

const FOLDER: &str = "src/providers/descriptions";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for file in fs::read_dir(FOLDER)? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".json").map(str::to_owned));
    }
    // The first is the default.
    names.sort_by_key(|name| (name != "standard", name.clone()));
    let row =
        |name| format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}.json"))),"#);
    let table = format!("&[{}]", names.iter().map(row).collect::<String>());
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("descriptions.rs"), table)
}
