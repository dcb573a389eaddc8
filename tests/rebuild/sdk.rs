//! A change to each part of the SDK reaches the image.

use std::path::PathBuf;
use std::{env, fs};

use super::{edit_unseen, passes};
use crate::support::{Project, has_sdk};

const BOARD: &str = "board/qemu_virt_aarch64/debug";

/// A copy of as much of the SDK as one board needs.
fn copy_of_sdk() -> Project {
    let named = env::var_os("MICROKIT_SDK").filter(|name| !name.is_empty()).map(PathBuf::from);
    let original = named.unwrap_or_else(|| dirs::cache_dir().unwrap().join("hyperstep/sdk"));
    let copy = Project::empty();
    let entries = ["VERSION", "bin", BOARD].map(|part| walkdir::WalkDir::new(original.join(part)));
    for file in entries.into_iter().flatten().map(|entry| entry.unwrap().into_path()) {
        if file.is_file() {
            let place = copy.root().join(file.strip_prefix(&original).unwrap());
            fs::create_dir_all(place.parent().unwrap()).unwrap();
            fs::copy(&file, place).unwrap();
        }
    }
    copy
}

#[test]
fn the_kernel_library_linker_script_header_and_tool() {
    if !has_sdk() {
        return;
    }
    let (project, sdk) = (Project::starter(), copy_of_sdk());
    let run = || project.test("sel4", &["--sdk", sdk.root().to_str().unwrap()]);
    let part = |name: &str| sdk.root().join(BOARD).join(name);
    // The tool is behind a script, which can be edited.
    let (tool, real) = (sdk.root().join("bin/microkit"), sdk.root().join("bin/real"));
    fs::rename(&tool, &real).unwrap();
    sdk.script("microkit", &format!("true  || exit 7\nexec {real:?} \"$@\""));
    passes(run());

    edit_unseen(&part("elf/sel4.elf"), "Bootstrapping kernel", "Bootstrapping KERNEL");
    run();
    let logs = fs::read_dir(project.root().join("target/hyperstep/logs")).unwrap();
    let logs = logs.map(|log| fs::read(log.unwrap().path()).unwrap());
    assert_eq!(logs.filter(|log| String::from_utf8_lossy(log).contains("ping KERNEL")).count(), 1);

    // In the reverse of the build's order, so that each failure hides the last.
    edit_unseen(&tool, "true ", "false");
    run().ends(2, "FAILED: packing the image failed (exit status: 7)");
    edit_unseen(&part("lib/libmicrokit.a"), "!<arch>", "garbage");
    run().ends(2, "FAILED: linking ").says("libmicrokit.a");
    edit_unseen(&part("lib/libmicrokit.a"), "garbage", "!<arch>");
    run().ends(2, "FAILED: packing ");
    edit_unseen(&part("lib/microkit.ld"), "SECTIONS", "SECTOINS");
    run().ends(2, "FAILED: linking ").says("microkit.ld");
    edit_unseen(&part("include/microkit.h"), "#pragma once", "#error a new");
    run().ends(2, "FAILED: compiling ").says("#error a new");
}
