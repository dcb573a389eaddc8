//! Contract expressions in Verus's specification language. Every integer operand is an `int`.

use hyperstep_model::{BinaryOp, Expr, ExprKind, Quantified, Shape, System, Type, Variable};

use super::names::{function, ident, rust_type};

/// What expressions call. Verus divides in Euclid's way, and has no theory of floats.
pub const OPERATORS: &str = "\
pub open spec fn magnitude(n: int) -> int { if n < 0 { -n } else { n } }

pub open spec fn quotient(a: int, b: int) -> int {
    if (a < 0) == (b < 0) { magnitude(a) / magnitude(b) } else { -(magnitude(a) / magnitude(b)) }
}

pub open spec fn remainder(a: int, b: int) -> int { a - b * quotient(a, b) }

pub uninterp spec fn float_equal<T>(a: T, b: T) -> bool;
pub uninterp spec fn float_less<T>(a: T, b: T) -> bool;
pub uninterp spec fn float_at_most<T>(a: T, b: T) -> bool;
pub uninterp spec fn float_negate<T>(a: T) -> T;
pub uninterp spec fn float_add<T>(a: T, b: T) -> T;
pub uninterp spec fn float_subtract<T>(a: T, b: T) -> T;
pub uninterp spec fn float_multiply<T>(a: T, b: T) -> T;
pub uninterp spec fn float_divide<T>(a: T, b: T) -> T;
pub uninterp spec fn float_power<T>(a: T, b: int) -> T;
pub uninterp spec fn float_convert<A, B>(a: A) -> B;
";

pub struct Writer<'a> {
    pub system: &'a System,
    /// The expression for what is stored in a variable. An event's is an `Option`.
    pub variable: &'a dyn Fn(Variable) -> String,
}

/// The type of a parameter or a result.
pub fn operand_type(system: &System, ty: Type) -> String {
    rust_type(system, if ty.is_integer() { Type::Integer } else { ty })
}

fn widen(stored: String, ty: Type) -> String {
    if ty.is_integer() { format!("({stored} as int)") } else { stored }
}

impl Writer<'_> {
    pub fn write(&self, expr: &Expr) -> String {
        self.nested(expr, 0)
    }

    fn narrow(&self, operand: &str, ty: Type) -> String {
        match ty {
            Type::Char | Type::Int(_) => format!("({operand} as {})", rust_type(self.system, ty)),
            _ => operand.to_owned(),
        }
    }

    fn shape(&self, ty: Type) -> Option<&Shape> {
        if let Type::Data(id) = ty { Some(&self.system[id].shape) } else { None }
    }

    fn has_floats(&self, ty: Type) -> bool {
        match self.shape(ty) {
            Some(Shape::Struct(fields)) => fields.iter().any(|field| self.has_floats(field.ty)),
            Some(&Shape::Array { element, .. }) => self.has_floats(element),
            _ => ty.is_float(),
        }
    }

    /// `depth` counts the quantifiers around it.
    fn nested(&self, expr: &Expr, depth: usize) -> String {
        if let ExprKind::Quantified(quantified) = &expr.kind {
            return self.quantify(quantified, depth);
        }
        let (ty, system) = (expr.ty, self.system);
        let operands = Vec::from_iter(expr.operands().iter().map(|it| self.nested(it, depth)));
        let name = |ty| rust_type(system, ty);
        match (&expr.kind, &operands[..]) {
            (ExprKind::Bool(truth), _) => truth.to_string(),
            (&ExprKind::Int(int), _) if int < 0 => format!("({int}int)"),
            (ExprKind::Int(int), _) => format!("{int}int"),
            (&ExprKind::Float(float), _) if ty == Type::F32 => format!("({:?}f32)", float as f32),
            (ExprKind::Float(float), _) => format!("({float:?}f64)"),
            (&ExprKind::Member(_, index), _) if let Some(Shape::Enum(all)) = self.shape(ty) => {
                format!("{}::{}", name(ty), ident(&all[index]))
            }
            (ExprKind::Read(Variable::Bound(depth)), _) => format!("q__{depth}"),
            (&ExprKind::Read(variable @ Variable::Parameter(_)), _) => (self.variable)(variable),
            (&ExprKind::Read(variable), _) => {
                let is_event =
                    matches!(variable, Variable::Port(id) if super::names::is_event(system, id));
                widen((self.variable)(variable) + if is_event { ".unwrap()" } else { "" }, ty)
            }
            (&ExprKind::HasEvent(port), _) => (self.variable)(Variable::Port(port)) + ".is_some()",
            (ExprKind::Field(base, index), [whole])
                if let Some(Shape::Struct(fields)) = self.shape(base.ty) =>
            {
                widen(format!("{whole}.{}", ident(&fields[*index].name)), ty)
            }
            (ExprKind::Index(..), [array, index]) => widen(format!("{array}[{index}]"), ty),
            (ExprKind::Construct(..), _) => self.construct(ty, &operands),
            (ExprKind::Cast(from), [operand]) if from.ty.is_float() || ty.is_float() => {
                widen(format!("float_convert::<_, {}>({operand})", name(ty)), ty)
            }
            (ExprKind::Cast(_), [operand]) => widen(self.narrow(operand, ty), ty),
            (ExprKind::Not(_), [operand]) => format!("(!{operand})"),
            (ExprKind::Negate(_), [operand]) if ty.is_float() => format!("float_negate({operand})"),
            (ExprKind::Negate(_), [operand]) => format!("(-{operand})"),
            (ExprKind::Binary(op, left, _), [l, r]) => binary(*op, self.has_floats(left.ty), l, r),
            (ExprKind::If(..), [condition, then, otherwise]) => {
                format!("(if {condition} {{ {then} }} else {{ {otherwise} }})")
            }
            (&ExprKind::Call(id, _), _) => {
                format!("{}({})", function(system, id), operands.join(", "))
            }
            _ => unreachable!("{expr:?} is well typed"),
        }
    }

    fn quantify(&self, quantified: &Quantified, depth: usize) -> String {
        let [low, high] = [&quantified.low, &quantified.high].map(|end| self.nested(end, depth));
        let (word, link) = if quantified.universal { ("forall", "==>") } else { ("exists", "&&") };
        let (name, body) = (format!("q__{depth}"), self.nested(&quantified.body, depth + 1));
        format!("({word}|{name}: int| {low} <= {name} <= {high} {link} {body})")
    }

    fn construct(&self, ty: Type, operands: &[String]) -> String {
        match self.shape(ty) {
            Some(Shape::Struct(fields)) => {
                let fields = fields.iter().zip(operands).map(|(field, operand)| {
                    format!("{}: {}", ident(&field.name), self.narrow(operand, field.ty))
                });
                let (name, fields) = (rust_type(self.system, ty), Vec::from_iter(fields));
                format!("({name} {{ {} }})", fields.join(", "))
            }
            Some(&Shape::Array { element, .. }) => {
                let elements = operands.iter().map(|operand| self.narrow(operand, element));
                format!("[{}]", Vec::from_iter(elements).join(", "))
            }
            _ => unreachable!("only structs and arrays are constructed"),
        }
    }
}

fn binary(op: BinaryOp, has_floats: bool, l: &str, r: &str) -> String {
    let infix = |sign| format!("({l} {sign} {r})");
    let call = |name| format!("{name}({l}, {r})");
    match (op, has_floats) {
        (BinaryOp::And, _) => infix("&&"),
        (BinaryOp::Or, _) => infix("||"),
        (BinaryOp::Implies | BinaryOp::EagerImplies, _) => infix("==>"),
        (BinaryOp::Remainder, _) => call("remainder"),
        (BinaryOp::Xor, _) | (BinaryOp::NotEqual, false) => infix("!="),
        (BinaryOp::Equal, false) => infix("=="),
        (BinaryOp::Less, false) => infix("<"),
        (BinaryOp::LessOrEqual, false) => infix("<="),
        (BinaryOp::Greater, false) => infix(">"),
        (BinaryOp::GreaterOrEqual, false) => infix(">="),
        (BinaryOp::Add, false) => infix("+"),
        (BinaryOp::Subtract, false) => infix("-"),
        (BinaryOp::Multiply, false) => infix("*"),
        (BinaryOp::Divide, false) => call("quotient"),
        (BinaryOp::Power, false) => format!("vstd::arithmetic::power::pow({l}, {r} as nat)"),
        (BinaryOp::Equal, true) => call("float_equal"),
        (BinaryOp::NotEqual, true) => format!("(!float_equal({l}, {r}))"),
        (BinaryOp::Less, true) => call("float_less"),
        (BinaryOp::LessOrEqual, true) => call("float_at_most"),
        (BinaryOp::Greater, true) => format!("float_less({r}, {l})"),
        (BinaryOp::GreaterOrEqual, true) => format!("float_at_most({r}, {l})"),
        (BinaryOp::Add, true) => call("float_add"),
        (BinaryOp::Subtract, true) => call("float_subtract"),
        (BinaryOp::Multiply, true) => call("float_multiply"),
        (BinaryOp::Divide, true) => call("float_divide"),
        (BinaryOp::Power, true) => call("float_power"),
    }
}
