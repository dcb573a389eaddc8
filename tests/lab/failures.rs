//! What goes wrong in a lab: each gives a failed run that names its cause.

use std::fs;
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::mock::{BANNER, Transfer, firmware, output_of, running, sound};
use super::rig::{Qemu, Rig, Wire};
use super::{TWO, TWO_PASSED, image, lab, table, test_command, test_two};
use crate::support::{Fixture, Outcome};

/// What an earlier run of the same tests printed. It passed.
static LAST_RUN: Fixture<String> = Fixture::new(|| {
    let (project, (sender, outputs)) = (lab(&table("a", "")), mpsc::channel());
    let board = running(move |wire, output| {
        wire.say(&output);
        sender.send(output).unwrap();
    });
    let _rig = Rig::new(&project, "a", board);
    test_two(&project, "a").ends(0, TWO_PASSED);
    outputs.recv().unwrap()
});

#[track_caller]
fn assert_untrusted(run: Outcome, causes: &[&str]) {
    let run = run.ends(3, "FAILED: ");
    let verdict = run.stdout.lines().last().unwrap();
    assert!(causes.iter().all(|cause| verdict.contains(cause)), "no {causes:?} in {run}");
    assert!(!verdict.contains("silent or stuck"), "it took a test's deadline: {run}");
}

#[track_caller]
fn fails(settings: &str, board: impl Fn(&mut Wire) + Send + 'static, causes: &[&str]) {
    let project = lab(&table("a", settings));
    let rig = Rig::new(&project, "a", board);
    assert_untrusted(test_two(&project, "a"), causes);
    assert!(rig.switched().ends_with("off"), "the switch went {}", rig.switched());
}

/// Up to the end of the first `BEGIN` line.
fn opening(output: &str) -> &str {
    let begin = output.find("TEST | BEGIN").unwrap();
    &output[..=begin + output[begin..].find('\n').unwrap()]
}

#[test]
fn the_last_runs_output_in_the_buffer_counts_for_nothing() {
    let stale = |wire: &mut Wire| {
        wire.plug();
        wire.say(format!("{}=> ", &LAST_RUN[LAST_RUN.find("TEST | ").unwrap()..]));
    };
    let project = lab(&(table("dead", "boot-timeout = 1") + &table("sound", "")));
    let _dead = Rig::prepared(&project, "dead", stale, |_| {});
    let _sound = Rig::prepared(&project, "sound", stale, sound);
    let causes = ["waited 1 s for U-Boot's prompt `=>`; nothing was printed"];
    assert_untrusted(test_two(&project, "dead"), &causes);
    test_two(&project, "sound").ends(0, TWO_PASSED);
}

#[test]
fn an_old_image_is_not_started_or_else_not_believed() {
    let never_started =
        |transfer| move |wire: &mut Wire| assert!(firmware(wire, transfer).is_none());
    fails("", never_started(Transfer::Refused), &["TFTP transfer failed", "File not found"]);
    fails("", never_started(Transfer::Lost), &["old or damaged image", "crc32 for"]);

    let last_run = LAST_RUN.as_str();
    for old in [last_run, opening(last_run)] {
        let board =
            move |wire: &mut Wire| _ = firmware(wire, Transfer::Whole).map(|_| wire.say(old));
        fails("", board, &["it is old output or an old image"]);
    }
}

#[test]
fn a_reboot() {
    fails("", running(|wire, output| wire.say([opening(&output), BANNER].concat())), &["rebooted"]);
    let abort = |wire: &mut Wire| {
        firmware(wire, Transfer::Whole);
        wire.say(format!("\"Synchronous Abort\" handler\r\n{BANNER}"));
    };
    fails("", abort, &["rebooted as the image started", "Synchronous Abort"]);
}

#[test]
fn a_dropped_or_corrupted_line() {
    let edited = |old: &'static str, new: &'static str| {
        running(move |wire, output| wire.say(output.replace(old, new)))
    };
    let dropped = running(|wire, output| {
        let pass = output.lines().find(|line| line.starts_with("TEST | PASS")).unwrap();
        wire.say(output.replace(pass, ""));
    });
    fails("", dropped, &["has no PASS or FAIL: output was lost"]);
    fails("", edited("| PASS", "| PQSS"), &["cut, split or corrupted"]);
    fails("", edited("a_clear_discards", "a_clear_discardz"), &["do not match their checksum"]);
}

#[test]
fn a_wrong_baud_rate() {
    let garbage = |wire: &mut Wire| wire.say(b"\x80\xf8\0x\xfe\x1c\xe0".repeat(40));
    let causes = ["the baud rate 9600 is probably wrong", r"\x80\xf8"];
    fails("baud = 9600\nboot-timeout = 1", garbage, &causes);
}

#[test]
fn an_unplugged_port() {
    fails("serial = 'absent'\nboot-timeout = 1", |_| {}, &["absent is unplugged"]);
    let board = |wire: &mut Wire| {
        firmware(wire, Transfer::Whole);
        wire.unplug();
    };
    fails("boot-timeout = 2", board, &["a.tty is unplugged"]);
    let in_mid_run = running(|wire, output| {
        // The log gets the run's ID only once the driver has left the boot behind.
        wire.say(&output[..output.find("TEST | LIST").unwrap()]);
        let logs = wire.folder.join("target/hyperstep/logs");
        let log = logs.read_dir().unwrap().next().unwrap().unwrap().path();
        let has_begun = || fs::read_to_string(&log).unwrap().contains("TEST | ");
        (0..1000).take_while(|_| !has_begun()).for_each(|_| sleep(Duration::from_millis(10)));
        wire.unplug();
    });
    fails("", in_mid_run, &["a.tty is unplugged", "no DONE line"]);
}

#[test]
fn an_adapter_may_vanish_with_the_power() {
    let project = lab(&table("a", ""));
    let _rig = Rig::new(&project, "a", |wire| {
        wire.unplug();
        sleep(Duration::from_millis(200));
        wire.plug();
        sound(wire);
    });
    test_two(&project, "a").ends(0, TWO_PASSED);
}

#[test]
fn a_busy_ports_board_is_left_alone() {
    let project = lab(&table("a", ""));
    let rig = Rig::new(&project, "a", sound);
    let _other =
        serialport::new(project.root().join("a.tty").to_str().unwrap(), 9600).open().unwrap();
    assert_untrusted(test_two(&project, "a"), &["a.tty: it is busy"]);
    assert_eq!(rig.switched(), "");
}

#[test]
fn a_power_command_that_fails_or_hangs() {
    let causes = ["the power-on command", "exit status: 7", "`no such outlet`"];
    fails("power-on = ['sh', '-c', 'echo no such outlet >&2; exit 7']", sound, &causes);
    let causes = ["the reset command `sleep 600` did not end within 2 s"];
    fails("reset = ['sleep', '600']\ncommand-timeout = 2", sound, &causes);
    fails("power-on = ['./absent']", sound, &["cannot run the power-on command"]);
    let off = "reset = ['true']\npower-off = ['sh', '-c', 'echo off >> a.switch; false']";
    fails(off, sound, &["the power-off command", "after DONE"]);
}

#[test]
fn a_board_at_its_prompt() {
    let returns = |wire: &mut Wire| {
        firmware(wire, Transfer::Whole);
        wire.say("## Application terminated, rc = 0x1\r\n=> ");
    };
    fails("", returns, &["stuck at U-Boot's prompt", "Application terminated"]);
    let falls_back = running(|wire, output| wire.say([opening(&output), "=> "].concat()));
    fails("", falls_back, &["fell back to U-Boot's prompt"]);
    let deaf = |wire: &mut Wire| wire.say("Loading => ");
    fails("boot-timeout = 1", deaf, &["waited 1 s for U-Boot's prompt"]);
    let mute = |wire: &mut Wire| {
        while let Some(keys) = wire.hear() {
            keys.iter().filter(|&&key| key == 3).for_each(|_| wire.say("\r\n=> "));
        }
    };
    fails("boot-timeout = 2", mute, &["waited 2 s for U-Boot's prompt"]);
}

#[test]
fn repeated_output_that_ends_like_a_prompt_is_none() {
    let project = lab(&table("a", ""));
    let _rig = Rig::new(&project, "a", |wire| {
        for _ in 0..8 {
            wire.say("\r\nretrying =>");
            sleep(Duration::from_millis(150));
        }
        sound(wire);
    });
    test_two(&project, "a").ends(0, TWO_PASSED);
}

#[test]
fn an_image_that_a_command_loads_only_in_part_does_not_start() {
    // The board's memory outlasts its power, and the second load leaves out the file's last 4 KiB.
    let load = r#"load = { by = 'command', before-power = true, run = ['sh', '-c',
        'head -c -$(cat short) "$0" | dd of=ram conv=notrunc status=none', '{image}'] }"#;
    let project = lab(&table("a", load));
    let _rig = Rig::new(&project, "a", |wire| {
        let loader = "loader,file=ram,addr=0x70000000,cpu-num=0,force-raw=on";
        Qemu::start(&wire.folder, &["-device", loader]).connect(wire);
    });
    project.write("short", "0");
    test_two(&project, "a").ends(0, TWO_PASSED);
    project.write("short", "4096");
    let run = test_two(&project, "a").ends(3, "");
    assert!(run.stdout.lines().last().unwrap().contains("the load was cut short"), "{run}");
}

#[test]
fn a_signal_switches_the_board_off() {
    for signal in [Signal::INT, Signal::TERM] {
        let (project, (sender, started)) = (lab(&table("a", "")), mpsc::channel());
        let rig = Rig::new(&project, "a", move |wire| {
            sender.send(firmware(wire, Transfer::Whole).is_some()).unwrap();
        });
        let driver =
            test_command(&project, "a").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let driver = driver.unwrap();
        assert_eq!(started.recv_timeout(Duration::from_secs(60)), Ok(true));
        kill_process(Pid::from_child(&driver), signal).unwrap();
        let output = driver.wait_with_output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains("the run was interrupted"));
        assert_eq!((output.status.code(), rig.switched().as_str()), (Some(3), "off on off"));
    }
}

#[test]
fn a_pool_shares_the_tests_over_a_tcp_console_and_a_load_command() {
    image();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let remote = format!("tcp = '{}'", listener.local_addr().unwrap());
    let card =
        "load = { by = 'command', run = ['cp', '{image}', 'card {address}'], before-power = true }";
    let project = lab(&(table("a", &remote) + &table("b", card)));
    let a = Rig::prepared(
        &project,
        "a",
        |_| {},
        move |wire| {
            wire.connect(listener.accept().unwrap().0);
            sound(wire);
        },
    );
    let b = Rig::new(&project, "b", |wire| {
        wire.say(BANNER);
        wire.say(output_of(&fs::read(wire.folder.join("card 0x70000000")).unwrap()));
    });
    Outcome::of(test_command(&project, "a,b").args(TWO)).ends(0, TWO_PASSED);
    assert_eq!([a.switched(), b.switched()], ["off on off"; 2]);
}

#[test]
fn a_board_may_idle_at_its_prompt_while_a_probe_loads_it() {
    let probe = "load = { by = 'command', run = ['sh', '-c', 'cp \"$0\" ram; sleep 2; touch done', '{image}'] }";
    let project = lab(&table("a", probe));
    let _rig = Rig::new(&project, "a", |wire| {
        sleep(Duration::from_millis(300));
        wire.say("=> ");
        while !wire.folder.join("done").exists() {
            sleep(Duration::from_millis(10));
        }
        wire.say(output_of(&fs::read(wire.folder.join("ram")).unwrap()));
    });
    test_two(&project, "a").ends(0, TWO_PASSED);
}
