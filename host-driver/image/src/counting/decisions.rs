//! Finds the conditions of each `if`, `while` and guard in Rust, and works out how often each was
//! true and false.
//!
//! Stable Rust says only how often each condition was evaluated, and how often the code behind them
//! ran. With the shape of the `&&`s and `||`s, that settles the rest. The shape is read from tokens,
//! since a parser would refuse the inside of `verus!`.

use std::ops::Range;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::map::Sum;

/// Bytes of a file.
type Span = Range<usize>;

/// An `if`, a `while` or a guard.
pub struct Decision {
    /// In the order of evaluation.
    conditions: Vec<Condition>,
    /// The code that runs if it is true. For a loop or a guard, only its [`opening`].
    then: Span,
    /// For an `if`, the code that runs otherwise. With no `else` that is the closing brace.
    otherwise: Option<Span>,
}

struct Condition {
    span: Span,
    /// Where the first region counts its evaluations. That leaves out the pattern of a `let`.
    subject: Span,
    /// What comes next if it is true, and if it is false.
    next: [Next; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    /// The condition that starts first at or after this byte.
    Condition(usize),
    Then,
    Otherwise,
}

/// How often a condition was true, and how often false.
pub struct Outcomes {
    pub condition: Span,
    pub counts: [Sum; 2],
}

/// The decisions in a file. One whose shape is unclear is left out.
pub fn find(text: &str) -> Vec<Decision> {
    let mut decisions = Vec::new();
    let mut streams = Vec::from_iter(text.parse::<TokenStream>());
    while let Some(stream) = streams.pop() {
        let tokens = Vec::from_iter(stream);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => streams.push(group.stream()),
                _ if is_word(token, &["if", "while"]) => decisions.extend(read(&tokens[index..])),
                _ => {}
            }
        }
    }
    decisions
}

fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(name) if words.iter().any(|word| name == word))
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == sign)
}

fn starts_with(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(tokens, [TokenTree::Punct(a), b, ..]
        if a.as_char() == first && a.spacing() == Spacing::Joint && is_sign(b, second))
}

fn span(tokens: &[TokenTree]) -> Option<Span> {
    Some(tokens.first()?.span().byte_range().start..tokens.last()?.span().byte_range().end)
}

/// The index of the `=` that ends the pattern at the start of `tokens`. That of `..=` does not.
fn end_of_pattern(tokens: &[TokenTree]) -> Option<usize> {
    (1..tokens.len()).find(|&at| is_sign(&tokens[at], '=') && !is_sign(&tokens[at - 1], '.'))
}

/// The index of the block, or of a guard's `=>`, for the `if` or `while` that `tokens` start with.
fn end_of_test(tokens: &[TokenTree]) -> Option<usize> {
    let mut at = 1;
    while !is_block(tokens.get(at)?) && !starts_with(&tokens[at..], ['=', '>']) {
        at += match &tokens[at] {
            token if is_word(token, &["let"]) => end_of_pattern(&tokens[at..])?,
            token if is_word(token, &["match", "unsafe"]) => {
                tokens[at..].iter().position(is_block)? + 1
            }
            _ => 1,
        };
    }
    Some(at)
}

/// The decision that `tokens` start with.
fn read(tokens: &[TokenTree]) -> Option<Decision> {
    let end = end_of_test(tokens)?;
    // Verus puts a loop's specification between its test and its block.
    let specification = ["invariant", "invariant_except_break", "ensures", "decreases"];
    let is_loop = is_word(&tokens[0], &["while"]);
    let test = tokens[1..end].split(|it| is_loop && is_word(it, &specification)).next()?;
    let mut conditions = Vec::new();
    split(test, [Next::Then, Next::Otherwise], &mut conditions)?;

    let rest = &tokens[end + 1..];
    let (then, otherwise) = match &tokens[end] {
        block if is_block(block) && !is_loop => {
            let then = block.span().byte_range();
            let otherwise = match rest {
                [word, rest @ ..] if is_word(word, &["else"]) => {
                    let last = if is_block(rest.first()?) { 0 } else { end_of_test(rest)? };
                    span(&rest[..=last])?
                }
                _ => then.end - 1..then.end,
            };
            (then, Some(otherwise))
        }
        _ if !is_plain(test, &["return", "break", "continue"]) => return None,
        block if is_block(block) => (opening(&tokens[end..=end])?, None),
        _ => (opening(rest.get(1..)?)?, None),
    };
    Some(Decision { conditions, then, otherwise })
}

/// Whether there is no `?` in `tokens`, none of these `words`, and no macro but `matches!`.
fn is_plain(tokens: &[TokenTree], words: &[&str]) -> bool {
    tokens.iter().enumerate().all(|(at, token)| match token {
        TokenTree::Group(group) => is_plain(&Vec::from_iter(group.stream()), words),
        _ if is_macro(&tokens[at..]) => is_word(token, &["matches"]),
        _ => !is_sign(token, '?') && !is_word(token, words),
    })
}

fn is_macro(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [name @ TokenTree::Ident(_), bang, TokenTree::Group(_), ..]
        if is_sign(bang, '!') && !is_word(name, &["if", "while", "return"]))
}

/// The start of a block or of an arm, as far as its first region is sure to count the ways into it.
fn opening(tokens: &[TokenTree]) -> Option<Span> {
    let (start, inside) = match tokens.first()? {
        block @ TokenTree::Group(group) if is_block(block) => {
            (block.span().byte_range().start, Vec::from_iter(group.stream()))
        }
        first => (first.span().byte_range().start, tokens.to_vec()),
    };
    let first = inside.split(|it| is_sign(it, ';') || is_sign(it, ',')).next()?;
    if is_plain(first, &["loop", "while", "for", "let", "matches"]) && !first.is_empty() {
        return Some(start..span(first)?.end);
    }
    is_block(&tokens[0]).then_some(start..start + 1)
}

/// Adds the conditions of an expression, which leads to `next` if it is true and if it is false.
fn split(tokens: &[TokenTree], next: [Next; 2], conditions: &mut Vec<Condition>) -> Option<()> {
    for (sign, goes_on_if) in [('|', 1), ('&', 0)] {
        // After another operator, these signs start a closure or a reference.
        let follows_value = |at: usize| !matches!(&tokens[at - 1], TokenTree::Punct(it) if !"?>".contains(it.as_char()));
        let is_operator = |&at: &usize| starts_with(&tokens[at..], [sign; 2]) && follows_value(at);
        if let Some(at) = (1..tokens.len()).find(is_operator) {
            let (left, right, mut after_left) = (&tokens[..at], &tokens[at + 2..], next);
            after_left[goes_on_if] = Next::Condition(span(right)?.start);
            split(left, after_left, conditions)?;
            return split(right, next, conditions);
        }
    }
    let nots = tokens.iter().take_while(|token| is_sign(token, '!')).count();
    if let [TokenTree::Group(group)] = &tokens[nots..]
        && group.delimiter() == Delimiter::Parenthesis
    {
        let (mut inner, next) = (Vec::new(), [next[nots % 2], next[1 - nots % 2]]);
        split(&Vec::from_iter(group.stream()), next, &mut inner)?;
        if inner.len() > 1 {
            conditions.extend(inner);
            return Some(());
        }
    }
    let first = if is_word(tokens.first()?, &["let"]) { end_of_pattern(tokens)? + 1 } else { 0 };
    conditions.push(Condition { span: span(tokens)?, subject: subject(&tokens[first..])?, next });
    Some(())
}

/// The part of an expression whose first region counts its evaluations. A macro's name has the count
/// of some block inside the macro, so for `matches!` that is its arguments, and any other has none.
fn subject(tokens: &[TokenTree]) -> Option<Span> {
    let mut head = tokens.to_vec();
    // Go past operators, parentheses and paths, to what is evaluated first.
    loop {
        head = match &head[..] {
            [TokenTree::Punct(_), rest @ ..] => rest.to_vec(),
            [TokenTree::Ident(_), rest @ ..] if starts_with(rest, [':'; 2]) => rest.to_vec(),
            [TokenTree::Group(group), ..] => group.stream().into_iter().collect(),
            call if is_macro(call) => {
                return span(&call[2..]).filter(|_| is_word(&call[0], &["matches"]));
            }
            // What is matched may have the count of a guard.
            [word, ..] if is_word(word, &["match"]) => return None,
            _ => return span(tokens),
        };
    }
}

impl Decision {
    /// The outcomes of its conditions, from where each region of a function starts and its count.
    /// It is `None` if the regions do not settle them, or if it is in another function.
    pub fn outcomes(&self, regions: &[(usize, &Sum)]) -> Option<Vec<Outcomes>> {
        let within = |span: &Span| {
            let span = span.clone();
            regions.iter().filter(move |(start, _)| span.contains(start)).map(|it| it.1)
        };
        let entries = self.conditions.iter().map(|it| within(&it.subject).next().cloned());
        let entries: Vec<_> = entries.collect::<Option<_>>()?;
        let then = match &self.otherwise {
            // The first region in a block may be that of a loop or a pattern. But the right two add
            // up, unless a condition can leave the function.
            Some(otherwise) => within(&self.then)
                .find(|then| within(otherwise).any(|it| *it == entries[0].minus(then)))?,
            None => within(&self.then).next()?,
        };
        let index = |next| match next {
            Next::Condition(at) => self.conditions.iter().position(|it| it.span.start >= at),
            Next::Then => Some(self.conditions.len()),
            Next::Otherwise => None,
        };
        // One way out of each condition is the last of the ways into what follows it. So it has
        // whatever the earlier ones leave of that count.
        let (mut left, mut all) = ([&entries[..], std::slice::from_ref(then)].concat(), Vec::new());
        for (at, condition) in self.conditions.iter().enumerate() {
            let next = condition.next.map(index);
            let onward = next.iter().position(|&it| it == Some(at + 1))?;
            let mut counts = [left[at + 1].clone(), entries[at].minus(&left[at + 1])];
            if let Some(target) = next[1 - onward] {
                left[target].add(&counts[1], -1);
            }
            counts.rotate_left(onward);
            all.push(Outcomes { condition: condition.span.clone(), counts });
        }
        Some(all)
    }

    /// The counts that say nothing beyond its outcomes: those themselves, their totals where they
    /// meet, and the tests of a loop or a guard.
    pub fn explained(&self, outcomes: &[Outcomes]) -> Vec<Sum> {
        let ways = || {
            let pairs = self.conditions.iter().zip(outcomes);
            pairs.flat_map(|(condition, outcomes)| condition.next.iter().zip(&outcomes.counts))
        };
        let meet = |(target, _)| ways().filter(|way| way.0 == target).map(|way| way.1).sum();
        let tests = self.otherwise.is_none().then(|| outcomes[0].counts.iter().sum());
        ways().map(|way| way.1.clone()).chain(ways().map(meet)).chain(tests).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs an expression on the bits of a number, and counts each condition's outcomes.
    type Run = Box<dyn Fn(u32, &mut [[u64; 2]]) -> bool>;

    /// A random expression over `size` letters from the `first`.
    fn expression(random: &mut fastrand::Rng, size: usize, first: usize) -> (String, Run) {
        if size == 1 {
            let run = move |bits: u32, seen: &mut [[u64; 2]]| {
                let is_true = bits >> first & 1 == 1;
                seen[first][usize::from(!is_true)] += 1;
                is_true
            };
            return (char::from(b'A' + first as u8).to_string(), Box::new(run));
        }
        let (cut, is_and, is_not) = (random.usize(1..size), random.bool(), random.bool());
        let (left, run_left) = expression(random, cut, first);
        let (right, run_right) = expression(random, size - cut, first + cut);
        let (not, operator) = (if is_not { "!" } else { "" }, if is_and { "&&" } else { "||" });
        let run = move |bits, seen: &mut [[u64; 2]]| {
            is_not != if run_left(bits, seen) == is_and { run_right(bits, seen) } else { !is_and }
        };
        (format!("{not}({left} {operator} {right})"), Box::new(run))
    }

    #[test]
    fn the_outcomes_are_those_of_running_the_expression() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let size = random.usize(1..8);
            let (test, run) = expression(&mut random, size, 0);
            let mut seen = vec![[0; 2]; size];
            let then = (0..9).filter(|_| run(random.u32(..), &mut seen)).count() as u64;

            let text = format!("if {test} {{ Y }} else {{ Z }}");
            let counters = Vec::from_iter(seen.iter().map(|[yes, no]| yes + no).chain([then]));
            let mut sums = Vec::from_iter((0..=size).map(Sum::of));
            sums.push(sums[0].minus(&sums[size]));
            let starts = text.match_indices(char::is_uppercase).map(|(start, _)| start);
            let outcomes = find(&text)[0].outcomes(&Vec::from_iter(starts.zip(&sums))).unwrap();
            let counts =
                outcomes.into_iter().map(|it| it.counts.map(|it| it.value(&counters).unwrap()));
            assert_eq!(Vec::from_iter(counts), seen, "{text}");
        }
    }

    #[test]
    fn conditions_end_at_the_operators_of_their_own_level() {
        for (text, expected) in [
            ("if a && b || !(c) && f(d || e) {}", &["a", "b", "!(c)", "f(d || e)"][..]),
            ("if a == &&b && c | d > 1 {}", &["a == &&b", "c | d > 1"]),
            ("if let A { b: 1..=2 } | 3..=4 = c && d {}", &["let A { b: 1..=2 } | 3..=4 = c", "d"]),
            (
                "if unsafe { a } || b == match c { _ => 1 } {}",
                &["unsafe { a }", "b == match c { _ => 1 }"],
            ),
            ("while a < b invariant c && d, {}", &["a < b"]),
            ("if !core::matches!(a, 1 | 2) && b {}", &["!core::matches!(a, 1 | 2)", "b"]),
            ("A if é >= 1 || b => 2,", &["é >= 1", "b"]),
        ] {
            let conditions = find(text).remove(0).conditions;
            assert_eq!(Vec::from_iter(conditions.into_iter().map(|it| &text[it.span])), expected);
        }
    }
}
