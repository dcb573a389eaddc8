//! Embeds the sources that an image is built from, so that an installed binary needs no checkout.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const SOURCES: [&str; 10] = [
    "Cargo.toml",
    "Cargo.lock",
    "board",
    "controller",
    "fuzzer",
    "observers",
    "ports",
    "protocol",
    "scheduler",
    "supervisor",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).ancestors().nth(2).map(Path::to_owned);
    let root = root.ok_or("this crate lies two folders below the workspace")?;
    let (mut files, mut hash) = (String::new(), blake3::Hasher::new());
    for source in SOURCES.map(|source| root.join(source)) {
        println!("cargo::rerun-if-changed={}", source.display());
        for entry in walkdir::WalkDir::new(source).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                let name = path.strip_prefix(&root)?;
                hash.update(format!("{name:?} {}", blake3::hash(&fs::read(&path)?)).as_bytes());
                writeln!(files, "({name:?}, include_bytes!({path:?})),")?;
            }
        }
    }
    let hash = &hash.finalize().to_hex()[..16];
    let table = format!(
        "/// The hash of the target crates' sources.\npub const RUNTIME_HASH: &str = {hash:?};\nconst FILES: &[(&str, &[u8])] = &[\n{files}];"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("runtime.rs"), table)?)
}
