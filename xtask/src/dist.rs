//! `cargo xtask dist`: a tarball of the two binaries, for this machine's platform.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> Result<()> {
    let platform = cmd!(sh, "rustc --print host-tuple").read()?;
    let name = format!("hyperstep-{}-{platform}", env!("CARGO_PKG_VERSION"));
    let dist = sh.create_dir("target/dist")?;
    let folder = dist.join(&name);
    sh.remove_path(&folder)?;

    crate::release::install(sh, &folder)?;
    sh.copy_file("LICENSE", &folder)?;
    sh.copy_file("README.md", &folder)?;
    cmd!(sh, "cp -R docs {folder}").run()?;

    let tarball = dist.join(format!("{name}.tar.gz"));
    cmd!(sh, "tar -czf {tarball} -C {dist} {name}").run()?;
    sh.remove_path(folder)?;
    println!("{}", tarball.display());
    Ok(())
}
