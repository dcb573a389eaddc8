//! Images that are built in one place and run in another, or under a debugger.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use crate::support::{Fixture, Project, emulated_target};

const MARK: &[u8] = b"#hyperstep parameters, page ";

/// A folder with only an image of `projects/faults` and its symbols. The project is gone.
static ELSEWHERE: Fixture<Project> = Fixture::new(|| {
    let elsewhere = Project::shared("image");
    let file = elsewhere.root().join("faults.img");
    let args = ["build", "--target", emulated_target(), "-o", file.to_str().unwrap()];
    let project = Project::fixture("faults");
    project.run(&args).ends(0, file.to_str().unwrap());
    project.write("notes", "mine");
    project.run(&[&args[..4], &["notes"]].concat()).ends(2, "FAILED: notes is not one of");
    elsewhere
});

#[test]
fn an_image_takes_filters_and_locates_faults_with_no_project() {
    let run = ELSEWHERE.run(&["test", "--image", "faults.img", "fault_c_write"]);
    assert!(!run.stderr.contains("Finished"), "{run}");
    run.ends(1, "FAILED: 1 of 2 tests failed")
        .says("in obey (hamr/microkit_mcs/components/c_worker/");
}

#[test]
fn a_damaged_image_is_refused_and_a_foreign_one_takes_no_filter() {
    let image = fs::read(ELSEWHERE.root().join("faults.img")).unwrap();
    let marks = Vec::from_iter(memchr::memmem::find_iter(&image, MARK));
    let test = |bytes: &[u8]| {
        let project = Project::empty();
        project.write("x.img", bytes);
        project.run(&["test", "--image", "x.img", "fault_c_write"])
    };
    test(&image[..marks[5]]).ends(2, "FAILED: x.img is damaged");
    test(&image[..image.len() - 1]).ends(2, "FAILED: x.img is damaged");
    test(b"").ends(2, "FAILED: x.img is empty");
    test(&image[..marks[0]]).ends(2, "FAILED: Hyperstep did not build x.img");
}

#[test]
fn gdb_holds_the_boot_until_a_debugger_lets_it_go() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let args = ["test", "--image", "faults.img", "fault_c_write::clean", &format!("--gdb={port}")];
    let mut driver =
        ELSEWHERE.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(driver.stderr.take().unwrap()).lines().map(Result::unwrap);
    let command = errors.find(|line| line.contains("for a debugger: gdb-multiarch ")).unwrap();
    for file in fs::read_dir(ELSEWHERE.root().join("faults.img.symbols")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(!name.ends_with(".elf") || command.contains(&name), "no {name} in {command}");
    }

    let connect = |_| {
        std::thread::sleep(Duration::from_millis(50));
        TcpStream::connect(("127.0.0.1", port)).ok()
    };
    let mut debugger = (0..1200).find_map(connect).expect("QEMU listens");
    // The 33rd register is the program counter, which is still at the load address.
    debugger.write_all(b"$g#67").unwrap();
    let mut registers = [0; 2 + 33 * 16];
    debugger.read_exact(&mut registers).unwrap();
    assert!(registers.ends_with(b"0000007000000000"), "{}", String::from_utf8_lossy(&registers));
    debugger.write_all(b"+$c#63").unwrap();
    let output = driver.wait_with_output().unwrap();
    assert!(output.stdout.ends_with(b"OK: 1 of 1 tests passed\n"), "{output:?}");
}
