//! Damages models at random, and looks for a panic or a hang in the checker and the generator.
//!
//! `fuzz SECONDS SEED FOLDER...`, where each folder holds one model's `.sysml` files. The input
//! that fails is left in `fuzz-failure.sysml`.

use std::ops::Range;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use hyperstep_glue::{Glue, Sources};
use hyperstep_model::{Model, Options};

const HANG: Duration = Duration::from_secs(30);
const MARKS: &str = "{ } ( ) [ ] ; : , . .. :: :> :>> := -> # - ' \" \\ | /* */ // é \0 \r @spec";
const ATOMS: &str = "0 1 -1 1.5 1e999 1e39[f32] 256[u8] -128[i8] 18446744073709551616 true F 'é' \
    170141183460469231731687303715884105727 self Self crate r#x _ \"s\" Base_Types::Integer";
const FORMS: &str = "($ + $),($ - $),$ * $,$ / $,$ % $,$ ** $,-$,not $,$ & $,$ or $,$ xor $,\
    ($ == $),($ < $),$ implies $,(if $ ? $ else $),$.toU8,$.toF32,$.$,$#($),size($),In($),$($),\
    HasEvent($),MustSend($),($ .. $) -> forAll { in $; $ },(0 .. 1) -> exists { i; $ },($),$::$";

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The words near `at`.
fn words(text: &str, at: usize) -> Vec<Range<usize>> {
    let [start, end] = [at.saturating_sub(300), at + 300].map(|at| text.floor_char_boundary(at));
    let words = text[start..end].split(|letter| !is_word(letter)).filter(|word| !word.is_empty());
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    words.map(|word| offset(word)..offset(word) + word.len()).collect()
}

fn pick<'a>(rng: &mut Rng, list: &'a str, separator: char) -> &'a str {
    rng.choice(Vec::from_iter(list.split(separator))).unwrap()
}

fn expression(rng: &mut Rng, names: [&str; 2], depth: u8) -> String {
    match rng.u8(..4 + 3 * depth) {
        0 | 1 => names[0].to_owned(),
        2 => names[1].to_owned(),
        3 => pick(rng, ATOMS, ' ').to_owned(),
        _ => {
            let form = pick(rng, FORMS, ',').split('$').map(str::to_owned);
            form.reduce(|text, piece| text + &expression(rng, names, depth - 1) + &piece).unwrap()
        }
    }
}

fn damage(rng: &mut Rng, text: &mut String) {
    let anchor = pick(rng, "guarantee|assume|def |==|schema|property|:>|connect|;", '|');
    let anchors: Vec<_> = text.match_indices(anchor).map(|found| found.0).collect();
    let near = words(text, rng.choice(anchors).unwrap_or(0));
    let (Some(word), Some(other)) = (rng.choice(&near), rng.choice(&near)) else { return };
    let between = word.start.min(other.start)..word.start.max(other.start);
    let names = [&text[word.clone()], &text[other.clone()]];
    let (range, new) = match rng.u8(..10) {
        0 => (between, String::new()),
        1 => (word.start..word.start, text[between].repeat(rng.usize(1..3))),
        2 => (word.end..word.end, pick(rng, MARKS, ' ').to_owned()),
        3 | 4 => (word.clone(), names[1].to_owned()),
        5 => return *text = text.replace(names[0], pick(rng, ATOMS, ' ')),
        _ => (word.clone(), expression(rng, names, 2)),
    };
    text.replace_range(range, &new);
}

/// Whether any root is accepted.
fn judge(text: String) -> bool {
    let parsed = Model::parse(vec![("model.sysml".into(), text)], &Options::default());
    let Ok(model) = parsed.map_err(|errors| format!("{errors:#}")) else { return false };
    let mut is_accepted = false;
    for root in model.roots() {
        if let Ok(system) = model.instantiate(&root).map_err(|errors| format!("{errors:#}"))
            && let Ok(glue) = Glue::new(&system, &Sources::default())
        {
            let tests = "tests.rs".as_ref();
            _ = (glue.data_crate(), glue.observers_crate(None), glue.controller_crate(tests));
            is_accepted = !glue.c_types().is_empty();
        }
    }
    is_accepted
}

fn read(folder: &String) -> String {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "sysml"));
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap() + "\n").collect()
}

fn main() -> Result<(), String> {
    let args: Vec<_> = env::args().skip(1).collect();
    if args.len() < 3 {
        return Err("usage: fuzz SECONDS SEED FOLDER...".to_owned());
    }
    let [seconds, seed] = [0, 1].map(|index| args[index].parse().expect("a number"));
    let (models, mut rng) = (Vec::from_iter(args[2..].iter().map(read)), Rng::with_seed(seed));
    let ((inputs, texts), (verdicts, outputs)) = (channel(), channel());
    let worker = thread::Builder::new().stack_size(8 << 20);
    worker.spawn(move || texts.iter().try_for_each(|text| verdicts.send(judge(text)))).unwrap();

    let (start, mut cases, mut accepted) = (Instant::now(), 0, 0);
    while start.elapsed().as_secs() < seconds {
        let mut text = rng.choice(&models).unwrap().clone();
        (0..rng.u8(1..3)).for_each(|_| damage(&mut rng, &mut text));
        inputs.send(text.clone()).unwrap();
        match outputs.recv_timeout(HANG) {
            Ok(is_accepted) => (cases, accepted) = (cases + 1, accepted + u64::from(is_accepted)),
            Err(why) => {
                fs::write("fuzz-failure.sysml", text).unwrap();
                let fault = if why == RecvTimeoutError::Timeout { "hangs" } else { "panics" };
                return Err(format!("case {cases}, in fuzz-failure.sysml, {fault}"));
            }
        }
    }
    println!("{cases} cases, {accepted} accepted, no panic or hang");
    Ok(())
}
