//! Random well-typed expressions over the inputs of one thread, and values for those inputs.

use fastrand::Rng;
use hyperstep_glue::Value;
use hyperstep_model::{Shape, System, Type};

const TYPES: &str = "
  enum def Mode { enum Off; enum Low; enum High; }
  part def Row :> Array { part :>> Base_Type : Base_Types::Unsigned_8; attribute :>> Dimensions = 3; }
  part def Grid :> Array { part :>> Base_Type : Row; attribute :>> Dimensions = 2; }
  part def Point :> Data { part x : Base_Types::Integer_8; part y : Base_Types::Float_32; attribute mode : Mode; }
  part def Points :> Array { part :>> Base_Type : Point; attribute :>> Dimensions = 2; }";

const FUNCTIONS: &str = "
  def next(n: Base_Types::Unsigned_8): Base_Types::Unsigned_8 := n + 1;
  def ratio(a: Base_Types::Integer, b: Base_Types::Integer): Base_Types::Integer := a / b;
  def first(a: Base_Types::Integer, b: Base_Types::Integer): Base_Types::Integer := a;
  def half(x: Base_Types::Float_32): Base_Types::Float_32 := x / 2;
  def mirror(p: Point): Point := Point(-p.x, -p.y, p.mode);
  def has(r: Row, n: Base_Types::Integer): Base_Types::Boolean := (0 .. 2) -> exists { k; r#(k) == n };
  def above(): Base_Types::Integer := u64 + 1;";

const INTEGERS: [(&str, &str); 9] = [
    ("s8", "Integer_8"),
    ("s16", "Integer_16"),
    ("s32", "Integer_32"),
    ("s64", "Integer_64"),
    ("u8", "Unsigned_8"),
    ("u16", "Unsigned_16"),
    ("u32", "Unsigned_32"),
    ("u64", "Unsigned_64"),
    ("letter", "Character"),
];

const OTHER_PORTS: &str = "
  port pick : DataPort { in :>> type : Base_Types::Unsigned_16; }
  port yes : DataPort { in :>> type : Base_Types::Boolean; }
  port short : DataPort { in :>> type : Base_Types::Float_32; }
  port long : DataPort { in :>> type : Base_Types::Float_64; }
  port mode : DataPort { in :>> type : Mode; }
  port grid : DataPort { in :>> type : Grid; }
  port points : DataPort { in :>> type : Points; }
  port count : EventDataPort { in :>> type : Base_Types::Integer_16; }
  port spot : EventDataPort { in :>> type : Point; }
  in port tick : EventPort;";

/// A model whose thread guarantees expression `n` when `pick` is `n`.
pub fn model(expressions: &[String]) -> String {
    let ports = INTEGERS.map(|(name, ty)| {
        format!("port {name} : DataPort {{ in :>> type : Base_Types::{ty}; }}\n")
    });
    let cases = expressions.iter().enumerate().map(|(index, expression)| {
        format!("case e{index}: assume pick == {index}; guarantee {expression};\n")
    });
    let (ports, cases) = (ports.concat(), String::from_iter(cases));
    format!(
        r#"package Dice {{
  private import HAMR::*; {TYPES}
  part def Judge :> Thread {{
    attribute :>> Dispatch_Protocol = Periodic;
    attribute :>> Implementation_Language = Rust;
    {ports} {OTHER_PORTS}
    language "GUMBO" /*{{ functions {FUNCTIONS} compute compute_cases {cases} }}*/
  }}
  part def Court :> Process {{ attribute :>> Domain = 2; part judge : Judge; }}
  part def Computer :> Processor {{ attribute :>> Frame_Period = 100 [ms]; attribute :>> Clock_Period = 1 [ms]; }}
  part def Site :> System {{
    part court : Court;
    part cpu : Computer;
    allocation bound : Deployment_Properties::Actual_Processor_Binding allocate court to cpu;
  }}
}}"#
    )
}

/// Each sort's leaves, and then its other forms. `$` and a letter stand for an operand of that
/// sort, and `@` for a quantifier's variable.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str], &[&str])] = &[
    ('b', &["yes", "true", "false", "HasEvent(tick)", "HasEvent(count)", "HasEvent(spot)"], &[
        "not $b", "$b and $b", "$b or $b", "$b implies $b", "$b xor $b", "$b == $b", "$b != $b",
        "'->:'($b, $b)", "'-->:'($b, $b)",
        "$i == $i", "$i != $i", "$i < $i", "$i <= $i", "$i > $i", "$i >= $i", "$i % 2 == 0", "$i % 3 < 0",
        "$f == $f", "$f != $f", "$f < $f", "$f >= $f", "$d == $d", "$d <= $d", "$d > $d",
        "$m == $m", "$p == $p", "$p != $p", "$r == $r", "points == Points($p, $p)", "points == points",
        "grid != Grid($r, $r)", "if $b ? $b else $b", "has($r, $i)",
        "($n .. $n) -> forAll { @; $b }", "($n .. $n) -> exists { @; $b }",
        "(0 .. 3) -> forAll { @; $r#(@) > $n }", "(0 .. 3) -> exists { @; $r#(@) > $n }",
    ]),
    ('i', &[
        "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64", "letter", "count", "above()", "size(grid)",
        "0", "1", "2", "(-1)", "(-7)", "255", "(-128)", "9223372036854775807 [s64]",
    ], &[
        "-$i", "$i + $i", "$i - $i", "$i * $i", "$i / $i", "$i % $i", "$i ** $n", "$i ** 2", "$i * u64 * s64",
        "$i.toU8", "$i.toS8", "$i.toU16", "$i.toS16", "$i.toU32", "$i.toS32", "$i.toU64", "$i.toS64",
        "$f.toS32", "$f.toU8", "$d.toS64", "$d.toU64", "$r#($n)", "$r#($i)", "$p.x",
        "if $b ? $i else $i", "next($i)", "ratio($i, $i)", "first($i, $i)",
    ]),
    // Small, since the observers count through a range or an exponent.
    ('n', &["0", "1", "2", "3", "(-1)", "(u8 % 4)", "(s8 % 3)"], &["$n", "$n", "$i % 4"]),
    ('f', &["short", "short", "0.0 [f32]", "0.1 [f32]", "(-1.5 [f32])", "3.4028235e38 [f32]"], &[
        "-$f", "$f + $f", "$f - $f", "$f * $f", "$f / $f", "$f ** $n", "$i.toF32", "$d.toF32", "$p.y",
        "half($f)", "if $b ? $f else $f",
    ]),
    ('d', &["long", "long", "0.0 [f64]", "0.1 [f64]", "255.9 [f64]", "1.0e300 [f64]"], &[
        "-$d", "$d + $d", "$d - $d", "$d * $d", "$d / $d", "$d ** 3", "$i.toF64", "$f.toF64",
    ]),
    ('m', &["mode", "Mode.Off", "Mode.High"], &["$p.mode", "if $b ? $m else $m"]),
    ('p', &["spot", "points#(0)", "points#(1)"], &["points#($n)", "Point($i, $f, $m)", "mirror($p)", "if $b ? $p else $p"]),
    ('r', &["grid#(0)", "grid#(1)"], &["grid#($n)", "Row($n, u8, $i)", "if $b ? $r else $r"]),
];

/// Every form of every sort at least once, and then any, up to `count`.
pub fn expressions(rng: &mut Rng, count: usize) -> Vec<String> {
    let mut all = Vec::new();
    for &(sort, _, forms) in GRAMMAR {
        for form in forms {
            let term = fill(rng, form, 0, 0);
            all.push(match sort {
                'b' => term,
                'i' | 'n' => format!("{term} % 3 <= 0"),
                'f' | 'd' => format!("{term} < {}", expression(rng, sort, 0, 0)),
                _ => format!("{term} == {}", expression(rng, sort, 0, 0)),
            });
        }
    }
    while all.len() < count {
        let depth = rng.usize(2..=3);
        all.push(expression(rng, 'b', depth, 0));
    }
    all
}

/// `bound` counts the quantifiers around it.
fn expression(rng: &mut Rng, sort: char, depth: usize, bound: usize) -> String {
    let &(_, leaves, forms) = GRAMMAR.iter().find(|rule| rule.0 == sort).unwrap();
    if matches!(sort, 'i' | 'n') && bound > 0 && rng.u8(..3) == 0 {
        format!("q{}", rng.usize(..bound))
    } else if depth == 0 || sort != 'b' && rng.u8(..4) == 0 {
        rng.choice(leaves).unwrap().to_string()
    } else {
        let form = rng.choice(forms).unwrap();
        fill(rng, form, depth - 1, bound)
    }
}

fn fill(rng: &mut Rng, form: &str, depth: usize, bound: usize) -> String {
    let (mut text, mut rest, mut inner) = (String::new(), form.chars(), bound);
    while let Some(next) = rest.next() {
        match next {
            '$' => text += &format!("({})", expression(rng, rest.next().unwrap(), depth, inner)),
            '@' => {
                inner = bound + 1;
                text += &format!("q{bound}");
            }
            _ => text.push(next),
        }
    }
    format!("({text})")
}

/// A value that is most often at an edge.
pub fn value(rng: &mut Rng, system: &System, ty: Type) -> Value {
    let mut integer = |low: i128, high: i128| {
        let any = rng.i128(low..=high);
        let edge = rng.choice([low, low + 1, -3, -1, 0, 1, 2, 7, high - 1, high, any]).unwrap();
        Value::Int(edge.clamp(low, high))
    };
    match ty {
        Type::Char => integer(0, 255),
        Type::Int(int) => integer(*int.values().start(), *int.values().end()),
        Type::Integer => unreachable!("no port has this type"),
        Type::Bool => Value::Bool(rng.bool()),
        Type::F32 | Type::F64 => {
            let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e-45, f64::MAX];
            let plain = [0.1, -0.9, 2.5, -128.5, 255.5, 2f64.powi(31), 2f64.powi(63), 3.4e38];
            let float = *rng.choice(&[&special[..], &plain].concat()).unwrap();
            Value::Float(if ty == Type::F32 { f64::from(float as f32) } else { float })
        }
        Type::Data(id) => match &system[id].shape {
            Shape::Enum(members) => Value::Member(rng.usize(..members.len())),
            Shape::Struct(fields) => {
                Value::Parts(fields.iter().map(|field| value(rng, system, field.ty)).collect())
            }
            &Shape::Array { element, length } => {
                Value::Parts((0..length).map(|_| value(rng, system, element)).collect())
            }
        },
    }
}
