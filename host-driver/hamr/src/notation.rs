//! Prints and parses values of the model's types. Whatever is printed can be parsed again.

use std::sync::LazyLock;

use hyperstep_glue::{Glue, Value};
use hyperstep_model::{Field, IntType, Shape, System, Type};
use regex::Regex;

/// An array longer than this is printed without its zeros, if at least half of it is zeros.
const SHORT_ARRAY: usize = 8;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.\.|(?:::|[\w.+-])+|\S").expect("it is a pattern"));

/// Shows and reads values of one system's types.
#[derive(Clone, Copy)]
pub struct Notation<'a> {
    /// The system that declares the types.
    pub system: &'a System,
    /// Knows how their values are laid out.
    pub glue: &'a Glue<'a>,
}

/// The tokens that are left.
struct Tokens<'t>(&'t [&'t str]);

impl<'t> Tokens<'t> {
    fn next(&mut self) -> &'t str {
        self.0.split_off_first().copied().unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.first() == Some(&token) && self.0.split_off_first().is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        let found = self.next();
        if found == token { Ok(()) } else { Err(expected(&format!("`{token}`"), found)) }
    }
}

fn expected(what: &str, found: &str) -> String {
    match found {
        "" => format!("expected {what}, but the line ends"),
        _ => format!("expected {what}, but found {found:?}"),
    }
}

fn integer(word: &str) -> Option<i128> {
    let word = word.replace('_', "");
    match word.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) if !digits.starts_with(['+', '-']) => {
            i128::from_str_radix(&format!("{sign}{digits}"), 16).ok()
        }
        _ => word.parse().ok(),
    }
}

impl<'a> Notation<'a> {
    /// The value whose bytes are all zero.
    pub fn zero(self, ty: Type) -> Value {
        self.glue.decode(ty, &vec![0; self.glue.size(ty)]).expect("zeros are a value of every type")
    }

    fn shape(self, ty: Type) -> Option<&'a Shape> {
        if let Type::Data(id) = ty { Some(&self.system[id].shape) } else { None }
    }

    /// The words that can occur in a value of this type, for completion.
    pub fn words(self, ty: Type) -> Vec<String> {
        match self.shape(ty) {
            None if ty == Type::Bool => vec!["false".to_owned(), "true".to_owned()],
            None => Vec::new(),
            Some(Shape::Enum(members)) => members.clone(),
            Some(&Shape::Array { element, .. }) => self.words(element),
            Some(Shape::Struct(fields)) => {
                let inner = fields.iter().flat_map(|field| self.words(field.ty));
                fields.iter().map(|field| format!("{}:", field.name)).chain(inner).collect()
            }
        }
    }

    /// A value as text.
    pub fn show(self, ty: Type, value: &Value) -> String {
        match (value, self.shape(ty)) {
            (Value::Bool(truth), _) => truth.to_string(),
            (Value::Int(int), _) => int.to_string(),
            (&Value::Float(float), _) if ty == Type::F32 => format!("{:?}", float as f32),
            (Value::Float(float), _) => format!("{float:?}"),
            (&Value::Member(index), Some(Shape::Enum(members))) => members[index].clone(),
            (Value::Parts(values), Some(Shape::Struct(fields))) => {
                let fields = fields.iter().zip(values);
                let fields = fields.map(|(field, value)| {
                    format!("{}: {}", field.name, self.show(field.ty, value))
                });
                format!("{{ {} }}", Vec::from_iter(fields).join(", "))
            }
            (Value::Parts(values), Some(&Shape::Array { element, .. })) => {
                let zero = self.show(element, &self.zero(element));
                let all = Vec::from_iter(values.iter().map(|value| self.show(element, value)));
                let others = all.iter().enumerate().filter(|(_, text)| **text != zero);
                let others =
                    Vec::from_iter(others.map(|(index, text)| format!("{index}: {text}, ")));
                match all.len() > SHORT_ARRAY && others.len() <= all.len() / 2 {
                    true => format!("[{}..]", others.concat()),
                    false => format!("[{}]", all.join(", ")),
                }
            }
            _ => unreachable!("{value:?} is no {}", self.system.type_name(ty)),
        }
    }

    /// Reads a value, or says what is wrong with the text.
    pub fn parse(self, ty: Type, text: &str) -> Result<Value, String> {
        let tokens = Vec::from_iter(TOKEN.find_iter(text).map(|token| token.as_str()));
        let mut tokens = Tokens(&tokens);
        let value = self.value(ty, &mut tokens)?;
        match tokens.next() {
            "" => Ok(value),
            more => Err(expected("the end of the line", more)),
        }
    }

    /// Whether `path` is the type's name, with as much of its Rust path as the user likes.
    fn is_named(self, ty: Type, path: &str) -> bool {
        format!("::data::{}", self.system.type_name(ty)).ends_with(&format!("::{path}"))
    }

    fn value(self, ty: Type, tokens: &mut Tokens<'_>) -> Result<Value, String> {
        match self.shape(ty) {
            None => scalar(ty, tokens.next()),
            Some(Shape::Enum(members)) => {
                let word = tokens.next();
                let member = match word.rsplit_once("::").or_else(|| word.rsplit_once('.')) {
                    Some((path, member)) if self.is_named(ty, path) => member,
                    _ => word,
                };
                let index = members.iter().position(|other| other == member);
                let what = || expected(&format!("one of {}", members.join(", ")), word);
                index.map(Value::Member).ok_or_else(what)
            }
            Some(Shape::Struct(fields)) => {
                if tokens.0.first().is_some_and(|word| self.is_named(ty, word)) {
                    tokens.next();
                }
                self.fields(fields, tokens)
            }
            Some(&Shape::Array { element, length }) => self.elements(element, length, tokens),
        }
    }

    fn fields(self, fields: &[Field], tokens: &mut Tokens<'_>) -> Result<Value, String> {
        let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
        let types = Vec::from_iter(fields.iter().map(|field| field.ty));
        let describe = |index: usize| format!("the field `{}`", names[index]);
        self.parts(["{", "}"], &types, tokens, describe, |tokens| {
            let name = tokens.next();
            let index = names.iter().position(|other| *other == name);
            let what = || expected(&format!("one of the fields {}", names.join(", ")), name);
            let index = index.ok_or_else(what)?;
            tokens.expect(":").map(|()| index)
        })
    }

    fn elements(
        self,
        element: Type,
        length: usize,
        tokens: &mut Tokens<'_>,
    ) -> Result<Value, String> {
        let (describe, mut next) = (|index| format!("element {index}"), 0);
        self.parts(["[", "]"], &vec![element; length], tokens, describe, |tokens| {
            if let [word, ":", rest @ ..] = tokens.0 {
                let index = integer(word).and_then(|index| index.try_into().ok());
                (next, tokens.0) = (index.ok_or_else(|| expected("an index", word))?, rest);
            }
            if next >= length {
                return Err(format!("the array has only {length} elements"));
            }
            next += 1;
            Ok(next - 1)
        })
    }

    /// Parses the bracketed parts of a struct or an array. `key` reads which part comes next.
    fn parts(
        self,
        [open, close]: [&str; 2],
        types: &[Type],
        tokens: &mut Tokens<'_>,
        describe: impl Fn(usize) -> String,
        mut key: impl FnMut(&mut Tokens<'_>) -> Result<usize, String>,
    ) -> Result<Value, String> {
        let mut parts = vec![None; types.len()];
        tokens.expect(open)?;
        while !matches!(tokens.0.first(), Some(&next) if next == close || next == "..") {
            let index = key(tokens)?;
            if parts[index].replace(self.value(types[index], tokens)?).is_some() {
                return Err(format!("{} is given twice", describe(index)));
            }
            if !tokens.eat(",") {
                break;
            }
        }
        let has_zeros = tokens.eat("..");
        tokens.expect(close)?;
        let parts = parts.into_iter().enumerate().map(|(index, part)| {
            let part = part.or_else(|| has_zeros.then(|| self.zero(types[index])));
            part.ok_or_else(|| format!("{} is missing; `..` makes the rest zeros", describe(index)))
        });
        parts.collect::<Result<_, _>>().map(Value::Parts)
    }
}

fn scalar(ty: Type, word: &str) -> Result<Value, String> {
    let int = match ty {
        Type::Bool => {
            return word.parse().map(Value::Bool).map_err(|_| expected("true or false", word));
        }
        Type::F32 | Type::F64 => {
            let digits = word.replace('_', "");
            let float =
                if ty == Type::F32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
            // A number that is too large parses as infinity, which only the word itself may give.
            let float =
                float.ok().filter(|float| float.is_finite() || !word.contains(char::is_numeric));
            return float.map(Value::Float).ok_or_else(|| expected("a float that fits", word));
        }
        Type::Int(int) => int,
        _ => IntType { signed: false, bits: 8 },
    };
    let range = int.values();
    let what = || expected(&format!("an integer from {} to {}", range.start(), range.end()), word);
    integer(word).filter(|int| range.contains(int)).map(Value::Int).ok_or_else(what)
}
