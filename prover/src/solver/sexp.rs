//! Parses the solver's replies.

use hyperstep_term::{Sort, Term};

/// An S-expression with no strings or quoted symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sexp {
    /// A symbol or a number.
    Atom(String),
    /// Something in parentheses.
    List(Vec<Sexp>),
}

impl Sexp {
    /// The one expression that `text` is.
    pub fn parse(text: &str) -> Option<Self> {
        let mut open = vec![Vec::new()];
        for token in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            let item = match token {
                "(" if open.len() > 256 => return None,
                "(" => {
                    open.push(Vec::new());
                    continue;
                }
                ")" => Self::List(open.pop()?),
                atom => Self::Atom(atom.to_owned()),
            };
            open.last_mut()?.push(item);
        }
        let [items] = <[_; 1]>::try_from(open).ok()?;
        let [item] = <[_; 1]>::try_from(items).ok()?;
        Some(item)
    }

    /// A list's items. An atom has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Atom(_) => &[],
            Self::List(items) => items,
        }
    }

    fn atom(&self) -> Option<&str> {
        match self {
            Self::Atom(atom) => Some(atom),
            Self::List(_) => None,
        }
    }

    fn words(&self) -> Option<Vec<&str>> {
        self.items().iter().map(Self::atom).collect()
    }

    /// Its value as a constant term, if it is a Boolean, an integer or a float of this sort.
    pub fn constant(&self, sort: Sort) -> Option<Term> {
        match sort {
            Sort::Bool => self.boolean().map(Term::bool),
            Sort::Int => self.integer().map(Term::int),
            Sort::Float(precision) => self.float().map(|it| Term::float(it, precision)),
            Sort::List | Sort::Array => None,
        }
    }

    /// Its value, if it is a Boolean.
    pub fn boolean(&self) -> Option<bool> {
        self.atom()?.parse().ok()
    }

    /// Its value, if it is an integer.
    pub fn integer(&self) -> Option<i128> {
        match self.words()?[..] {
            ["-", digits] => format!("-{digits}").parse().ok(),
            _ => self.atom()?.parse().ok(),
        }
    }

    /// Its value, if it is a float of 32 or 64 bits.
    pub fn float(&self) -> Option<f64> {
        match self.words()?[..] {
            ["_", "+zero", ..] => Some(0.0),
            ["_", "-zero", ..] => Some(-0.0),
            ["_", "+oo", ..] => Some(f64::INFINITY),
            ["_", "-oo", ..] => Some(f64::NEG_INFINITY),
            ["_", "NaN", ..] => Some(f64::NAN),
            ["fp", sign, exponent, fraction] => {
                let (mut bits, mut width) = (0u64, 0);
                for field in [sign, exponent, fraction] {
                    let each = if field.starts_with("#x") { 4 } else { 1 };
                    for digit in field.get(2..)?.chars() {
                        bits = bits << each | u64::from(digit.to_digit(1 << each)?);
                        width += each;
                    }
                }
                match width {
                    32 => Some(f32::from_bits(bits as u32).into()),
                    64 => Some(f64::from_bits(bits)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
