//! Fetches the SDK of the official release.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use flate2::read::GzDecoder;
use miette::{Result, WrapErr, bail, miette};
use sha2::{Digest, Sha256};

use super::store::Draft;
use super::{Sdk, TRIED, require_usable};
use crate::cache::Cache;
use crate::files::FileContext;
use crate::printer::Printer;

const RELEASES: &str = "https://github.com/seL4/microkit/releases/download";
const MAX_ARCHIVE_BYTES: u64 = 2 << 30;
const BY_HAND: &str = "get the SDK another way, unpack it and run `hyperstep setup --sdk PATH`";

/// The SHA-256 sums that other projects pin, by the end of the archive's name.
const SUMS: [(&str, &str); 6] = [
    ("2.3.0-linux-x86-64", "e12e507f72c87cbf5c514df9e9b0c66103b42298852f44c045d5729ea3de4f89"),
    ("2.3.0-linux-aarch64", "98a18bd5d90386c7a72a541083a8e1a3129ae83bf27d71c65759b36344718841"),
    ("2.3.0-macos-aarch64", "f688ca8cc3545ee95681c509efc00cf212f79b75d919a9639371fff8fa51dc20"),
    ("2.3.0-macos-x86-64", "e301ec3ff2d86c754b7966ccb8585339b118fe9382059300bcf8e80addf92102"),
    ("2.3.1-linux-x86-64", "b1b285b8785db7557eba6d0665dd4fbf2f265ea5c0b39d6f91ae3dcc43d2c424"),
    ("2.4.0-linux-x86-64", "10bc305713965a01e52b6c7567cea4952b0cc4dde4befa2e6e72b8dce2715f6b"),
];

/// The releases' name for this platform.
fn platform() -> Result<String> {
    match (OS, ARCH) {
        ("linux" | "macos", "x86_64" | "aarch64") => Ok(format!("{OS}-{}", ARCH.replace('_', "-"))),
        _ => bail!(help = BY_HAND, "the Microkit release has no SDK for {OS} on {ARCH}"),
    }
}

/// Reads a release's number that the user has typed.
pub fn parse_version(text: &str) -> Result<String, String> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    if text.split('.').count() != 3 || !text.split('.').all(is_number) {
        return Err(format!("a release is three numbers, such as {TRIED}"));
    }
    require_usable(text).map(|()| text.to_owned()).map_err(|why| format!("that is {why}"))
}

/// Reads a SHA-256 sum that the user has typed.
pub fn parse_sum(text: &str) -> Result<String, &'static str> {
    let is_sum = text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_sum.then(|| text.to_ascii_lowercase()).ok_or("a SHA-256 sum is 64 hex digits")
}

/// Downloads the SDK of a release and stores it in the cache. The archive is unpacked only if its SHA-256 sum is
/// `sum`, or by default the pinned one.
pub fn download(
    version: &str,
    mirror: Option<&str>,
    sum: Option<&str>,
    cache: &Cache,
    printer: &Printer,
) -> Result<()> {
    let build = format!("{version}-{}", platform()?);
    let name = format!("microkit-sdk-{build}.tar.gz");
    let pinned = SUMS.iter().find(|(known, _)| *known == build).map(|(_, sum)| *sum);
    let Some(expected) = sum.or(pinned) else {
        bail!(help = "give it with --sha256", "Hyperstep does not know the SHA-256 sum of {name}");
    };
    let release = format!("{RELEASES}/{version}");
    let url = format!("{}/{name}", mirror.unwrap_or(&release).trim_end_matches('/'));
    let draft = Draft::new(cache)?;
    let (archive, unpacked) = (draft.folder.join(&name), draft.folder.join("unpacked"));

    printer.status("Downloading", &url);
    fetch(&url, &archive, printer)
        .map_err(|error| miette!(help = BY_HAND, "cannot download {url}: {error}"))?;
    let found = sha256(&archive).about("read", &archive)?;
    if found != expected {
        bail!(
            help = BY_HAND,
            "{name} has the wrong SHA-256 sum, and was not stored\nexpected {expected}\n   found {found}"
        );
    }
    File::open(&archive)
        .and_then(|file| tar::Archive::new(GzDecoder::new(file)).unpack(&unpacked))
        .about("unpack", Path::new(&name))?;
    let sdk = Sdk::open(&unpacked.join(format!("microkit-sdk-{version}")));
    let sdk = sdk.wrap_err_with(|| format!("{name} has no usable SDK"))?;
    if sdk.version != version {
        bail!("{name} holds Microkit {}, and was not stored", sdk.version);
    }
    draft.store(&sdk, printer)
}

#[expect(deprecated, reason = "ring has no post-quantum keys, but the sum vouches for the archive")]
fn fetch(url: &str, file: &Path, printer: &Printer) -> Result<(), ureq::Error> {
    let _progress = printer.progress("downloading");
    _ = rustls::crypto::ring::default_provider().install_default();
    let response = ureq::get(url)
        .config()
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(3600)))
        .build()
        .call()?;
    if response.body().content_length() > Some(MAX_ARCHIVE_BYTES) {
        return Err(ureq::Error::BodyExceedsLimit(MAX_ARCHIVE_BYTES));
    }
    let mut body = response.into_body().into_with_config().limit(MAX_ARCHIVE_BYTES).reader();
    io::copy(&mut body, &mut File::create(file)?)?;
    Ok(())
}

fn sha256(file: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(file)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
