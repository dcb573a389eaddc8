//! The example, through real U-Boot.

use std::net::UdpSocket;
use std::path::Path;

use super::rig::{Qemu, Rig, Wire};
use super::{image, lab, table, test_command};
use crate::support::{Outcome, Project, checkout, has_sdk, skip};

const U_BOOT: &str = "/usr/lib/u-boot/qemu_arm64/u-boot.bin";

fn board(wire: &mut Wire) {
    let network = ["-netdev", "user,id=n,ipv6=off,tftp=.", "-device", "virtio-net-device,netdev=n"];
    Qemu::start(&wire.folder, &[&["-bios", U_BOOT], &network[..]].concat()).connect(wire);
}

fn boots(load: &str) {
    if !Path::new(U_BOOT).exists() {
        return skip("u-boot-qemu is not installed");
    }
    let project = lab(&table("virt", &format!("load = {load}")));
    let rig = Rig::new(&project, "virt", board);
    Outcome::of(&mut test_command(&project, "virt"))
        .ends(0, "OK: 15 of 15 tests passed")
        .says("on the lab's board virt");
    assert_eq!(rig.switched(), "off on off");

    let log = project.root().join("target/hyperstep/logs").read_dir().unwrap().next().unwrap();
    let log = log.unwrap().path();
    assert!(std::fs::read_to_string(&log).unwrap().contains("LOG  | virt: crc32 for 6ffff000"));
    project.run(&["verdict", log.to_str().unwrap()]).ends(0, "OK: 15 of 15 tests passed");
}

#[test]
fn by_the_built_in_tftp_server() {
    image();
    // This U-Boot asks only port 69. An address of its own keeps test runs apart.
    let [.., high, low] = std::process::id().to_be_bytes();
    let listen = format!("127.69.{high}.{}:69", low.clamp(1, 254));
    if let Err(error) = UdpSocket::bind(&listen) {
        return skip(&format!("cannot listen on {listen}: {error}"));
    }
    boots(&format!(r#"{{ by = "tftp", listen = "{listen}" }}"#));
}

#[test]
fn by_another_tftp_server() {
    boots(r#"{ by = "tftp", folder = ".", server-ip = "10.0.2.2", board-ip = "10.0.2.15" }"#);
}

#[test]
fn by_ymodem() {
    boots(r#"{ by = "ymodem", unzip = true }"#);
}

#[test]
fn a_microkit_system_from_a_card() {
    if !Path::new(U_BOOT).exists() {
        return skip("u-boot-qemu is not installed");
    } else if !has_sdk() {
        return;
    }
    let project = Project::copy(&checkout().join("examples/turnstile"));
    let card = r#"load = { by = "card", run = ["install", "-D", "{image}", "card/t.img"], interface = "virtio", device = "0:1", file = "t.img" }"#;
    project.edit(
        "hyperstep.toml",
        "version = 1\n",
        &format!("version = 1\n{}", table("virt", card)),
    );
    let _rig = Rig::new(&project, "virt", |wire| {
        let card = [
            "-drive",
            "if=none,id=c,format=raw,readonly=on,file=fat:card",
            "-device",
            "virtio-blk-device,drive=c",
        ];
        Qemu::start(&wire.folder, &[&["-bios", U_BOOT], &card[..]].concat()).connect(wire);
    });
    project.run(&["test", "--board", "virt"]).ends(0, "OK: ").says("into virt by card");
}
