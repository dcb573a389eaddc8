//! `hyperstep setup --download-sdk`, against a mirror on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::thread;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::support::{Outcome, Project};

/// An archive with the release's layout. `mark` tells it from others.
fn archive(version: &str, mark: &str) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, text) in [("VERSION", version), ("bin/microkit", mark), ("board/any/file", "")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o755);
        tar.append_data(
            &mut header,
            format!(
                "microkit-sdk-{}/{name}",
                if version.starts_with("2.2") { "2.3.0" } else { version.trim() }
            ),
            text.as_bytes(),
        )
        .unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn sum(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn response(head: &str, length: usize, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn whole(body: &[u8]) -> Vec<u8> {
    response("200 OK", body.len(), body)
}

/// A cache of its own, in which `setup` has nothing else to install.
struct Home(Project);

impl Home {
    fn new() -> Self {
        let home = Self(Project::empty());
        fs::create_dir_all(home.path("python/bin")).unwrap();
        for program in ["python/bin/python", "python/bin/z3"] {
            symlink(which::which("true").unwrap(), home.path(program)).unwrap();
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.root().join("hyperstep").join(name)
    }

    /// Runs `setup` against a mirror that gives these responses. Also returns its request lines.
    fn download(&self, responses: &[Vec<u8>], sum: Option<&str>) -> (Outcome, Vec<String>) {
        self.download_with(&[], responses, sum)
    }

    fn download_with(
        &self,
        version: &[&str],
        responses: &[Vec<u8>],
        sum: Option<&str>,
    ) -> (Outcome, Vec<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, responses) = (listener.local_addr().unwrap(), responses.to_vec());
        let server = thread::spawn(move || {
            let mut requests = Vec::new();
            for (response, stream) in responses.iter().zip(listener.incoming()) {
                let stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let Some(request) = head.into_iter().next() else { break };
                requests.push(request);
                _ = (&stream).write_all(response);
            }
            (requests, listener)
        });
        let mut command =
            self.0.command(&[&["setup", "--download-sdk"], version, &["--mirror"]].concat());
        command.arg(format!("http://{address}/mirror/"));
        command.args(sum.iter().flat_map(|sum| ["--sha256", sum]));
        for proxy in ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"] {
            command.env_remove(proxy).env_remove(proxy.to_lowercase());
        }
        let outcome = Outcome::of(command.env("XDG_CACHE_HOME", self.0.root()));
        // An empty request ends a server that was asked less than it expected.
        drop(TcpStream::connect(address).unwrap());
        (outcome, server.join().unwrap().0)
    }

    #[track_caller]
    fn assert_holds(&self, mark: &str) {
        assert_eq!(fs::read_to_string(self.path("sdk/bin/microkit")).unwrap(), mark);
        assert!(!self.path("sdk.draft").exists());
    }
}

#[test]
fn a_good_archive_is_stored_and_a_bad_one_changes_nothing() {
    let (home, first) = (Home::new(), archive("2.3.0\n", "first"));
    let moved = response("302 Found\r\nLocation: /assets/1", 0, b"");
    let (run, requests) = home.download(&[moved, whole(&first)], Some(&sum(&first).to_uppercase()));
    assert_eq!(run.status, Some(0), "{run}");
    assert!(requests[0].starts_with("GET /mirror/microkit-sdk-2.3.0-linux-"), "{requests:?}");
    assert_eq!(requests[1], "GET /assets/1 HTTP/1.1");
    home.assert_holds("first");
    let tool = fs::metadata(home.path("sdk/bin/microkit")).unwrap();
    assert_ne!(tool.permissions().mode() & 0o100, 0);

    let refused = |response: Vec<u8>, sum: Option<&str>, words: &str| {
        let run = home.download(&[response], sum).0.ends(2, "FAILED: ").says(words);
        home.assert_holds("first");
        run
    };
    let (second, old) = (archive("2.3.0\n", "second"), archive("2.2.0\n", "old"));
    let (half, right) = (&second[..second.len() / 2], sum(&second));
    refused(whole(&second), None, "the wrong SHA-256 sum").says(&format!("found {right}"));
    refused(whole(&first), Some(&right), &format!("expected {right}")).says("setup --sdk PATH");
    refused(response("404 Not Found", 0, b""), Some(&right), "http status: 404");
    refused(response("200 OK", second.len(), half), Some(&right), "cannot download");
    refused(response("200 OK", 3 << 30, b""), Some(&right), "2147483648");
    refused(whole(half), Some(&sum(half)), "cannot unpack");
    refused(whole(&old), Some(&sum(&old)), "is Microkit 2.2.0");

    // As a setup that was killed leaves it.
    home.0.write("hyperstep/sdk.draft/unpacked/microkit-sdk-2.3.0/stale", "");
    home.download(&[whole(&second)], Some(&right)).0.says("Stored Microkit 2.3.0");
    home.assert_holds("second");
    assert!(!home.path("sdk/stale").exists());
}

#[test]
fn a_later_release_needs_a_sum_and_is_named_as_untried() {
    let (home, later) = (Home::new(), archive("2.10.1\n", "later"));
    let get = |version, sum| home.download_with(&[version], &[whole(&later)], sum);
    let (run, requests) = get("2.10.1", None);
    run.ends(2, "FAILED: Hyperstep does not know the SHA-256 sum");
    assert_eq!(requests, [""; 0]);
    for version in ["2.2.0", "3.0.0", "2.3", "2.3.0/.."] {
        assert_eq!(get(version, None).0.status, Some(2), "{version}");
    }
    let right = sum(&later);
    let (run, requests) = get("2.10.1", Some(&right));
    run.says("Stored Microkit 2.10.1 [not tried with Hyperstep]");
    assert!(requests[0].starts_with("GET /mirror/microkit-sdk-2.10.1-linux-"), "{requests:?}");
    home.assert_holds("later");
}
