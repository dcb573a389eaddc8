//! Whether pieces are about the same sources.
//!
//! A file that two pieces both read must have one hash. That is not enough, since pieces of two
//! projects share no file. So each must also have read what the other did, unless its kind of
//! command or of build would not read it.

use std::collections::BTreeMap;

use hyperstep_image::TargetName;
use hyperstep_image::sources::{Input, Role};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};

use super::piece::Piece;
use crate::summary::Command;

/// What it means that one piece lacks an input of another.
enum Lack {
    /// It would not have read that file.
    Expected,
    /// The two were built in different ways, which may or may not be why.
    Doubtful,
    /// It would have read that file, so it is about other sources.
    Decisive,
}

/// Fails if any two pieces are about other sources. Returns a caveat wherever that cannot be told.
pub fn check(pieces: &[Piece]) -> Result<Vec<Caveat>> {
    let mut caveats = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        for earlier in &pieces[..index] {
            caveats.extend(compare(earlier, piece)?);
        }
    }
    // Partitions are of one image, so only other parts can differ in what no hash covers.
    if pieces.iter().any(|piece| piece.command != Command::Test) && pieces.len() > 1 {
        let spot = pieces.iter().find_map(|it| it.summary.provenance.sources.blind_spot());
        caveats
            .extend(spot.map(|spot| doubt(format!("the parts may be about other code: {spot}"))));
    }
    let (files, systems): (Vec<_>, Vec<_>) = pieces.iter().partition(|it| is_of_file(it));
    for piece in files.into_iter().filter(|_| !systems.is_empty()) {
        let is_read = |own: &&Input| systems.iter().any(|it| inputs(it).contains(own));
        let mut code = inputs(piece).iter().filter(|input| input.role == Role::Code);
        caveats.extend(code.find(|input| !is_read(input)).map(|Input { file, .. }| {
            doubt(format!("{file} was proved by itself, and no other part was made from it"))
        }));
    }
    Ok(caveats)
}

fn compare(one: &Piece, other: &Piece) -> Result<Option<Caveat>> {
    let pair = format!("{} and {} are from other sources", one.file, other.file);
    let [ours, theirs] =
        [one, other].map(|it| it.summary.provenance.sources.tools.get("hyperstep"));
    if ours != theirs {
        bail!("{pair}: different builds of Hyperstep made them");
    }
    let mut doubtful = None;
    for (reader, other) in [(one, other), (other, one)] {
        let hashes = BTreeMap::from_iter(inputs(other).iter().map(|it| (&it.file, &it.sha256)));
        for input @ Input { file, sha256, .. } in inputs(reader) {
            match (hashes.get(file), lack(input, reader, other)) {
                (Some(hash), _) if *hash != sha256 => bail!("{pair}: {file:?} differs"),
                (None, Lack::Decisive) => bail!("{pair}: only {} has {file:?}", reader.file),
                (None, Lack::Doubtful) => _ = doubtful.get_or_insert(file),
                _ => {}
            }
        }
    }
    Ok(doubtful.map(|file| {
        let [one, other] = [one, other].map(|it| match it.command {
            Command::Test => "tests".to_owned(),
            _ => it.title(),
        });
        doubt(format!(
            "the {one} and the {other} may be about other code: they were built in different \
             ways, and only one read {file}"
        ))
    }))
}

/// What it would mean if `other` lacked this input of `reader`.
fn lack(input: &Input, reader: &Piece, other: &Piece) -> Lack {
    use Command::{Fuzz, Prove, Test};
    if is_of_file(reader) || is_of_file(other) {
        return Lack::Expected;
    }
    match (input.role, reader.command, other.command) {
        (Role::Model, ..) | (_, Test, Test) => Lack::Decisive,
        _ if input.file == "hyperstep.toml" => Lack::Decisive,
        (Role::Tests | Role::Annotations, ..) => Lack::Expected,
        // A proof builds nothing, and reads only the C of the threads that it does not assume.
        (Role::Settings, Prove, Prove) => Lack::Decisive,
        (_, _, Prove) => Lack::Expected,
        // Only tests have seeds.
        (Role::Settings, Test, Fuzz) => Lack::Expected,
        _ if is_shipped(reader) != is_shipped(other) => Lack::Doubtful,
        // Code may include other files on the host than on aarch64, for which a proof reads it.
        (Role::Code | Role::Binary, ..) if is_host(reader) != is_host(other) => Lack::Doubtful,
        _ => Lack::Decisive,
    }
}

fn doubt(what: String) -> Caveat {
    Caveat::new(CaveatKind::NotAsShipped, what)
}

fn inputs(piece: &Piece) -> &[Input] {
    &piece.summary.provenance.sources.inputs
}

fn is_of_file(piece: &Piece) -> bool {
    piece.summary.proofs.iter().any(|proof| proof.is_of_file)
}

/// Whether it is about the ELFs that the user's own build made.
fn is_shipped(piece: &Piece) -> bool {
    inputs(piece).iter().any(|input| input.role == Role::Binary)
}

fn is_host(piece: &Piece) -> bool {
    piece.summary.subject.iter().any(|it| it.platform.target == TargetName::Host)
}
