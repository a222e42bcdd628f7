//! The parser, on random text and against a reference that evaluates a tree.

use bevy_buffs::prelude::*;
use proptest::{collection::vec, prelude::*, sample::select};

use crate::properties::config;

fn definitions() -> bevy_buffs::definition::CheckedDefinitions {
    Definitions::from_ron(r#"(stats: {"x": (base: 3), "y z": (base: -0.5)})"#).unwrap()
}

fn value(text: &str) -> Result<f64, String> {
    let compiled = definitions().compile(text).map_err(|it| it.to_string())?;
    Ok(compiled.evaluate(&Stats::default(), None))
}

#[derive(Clone, Debug)]
enum Tree {
    Leaf(&'static str, f64),
    Prefix(&'static str, Box<Tree>),
    Infix(Box<Tree>, &'static str, Box<Tree>),
    Call(&'static str, Vec<Tree>),
}

const LEVELS: [&[&str]; 8] = [
    &["or"],
    &["and"],
    &["not "],
    &["<", "<=", ">", ">=", "==", "!="],
    &["+", "-"],
    &["*", "/"],
    &["- "],
    &["^"],
];

fn level(operator: &str) -> usize {
    LEVELS.iter().position(|it| it.contains(&operator)).unwrap()
}

impl Tree {
    /// With only the brackets that are needed, where nothing looser than `loosest` may stand.
    fn text(&self, loosest: usize) -> String {
        let (own, text) = match self {
            Self::Leaf(text, _) => return (*text).into(),
            Self::Call(name, all) => {
                return format!(
                    "{name}({})",
                    Vec::from_iter(all.iter().map(|it| it.text(0))).join(",")
                );
            }
            Self::Prefix(sign, of) => (level(sign), format!("{sign}{}", of.text(level(sign)))),
            Self::Infix(a, "^", b) => (7, format!("{}^{}", a.text(8), b.text(6))),
            Self::Infix(a, sign, b) => {
                let own = level(sign);
                (own, format!("{} {sign} {}", a.text(own), b.text(own + 1)))
            }
        };
        if own < loosest {
            format!("({text})")
        } else {
            text
        }
    }

    /// `None` once a value is not a small multiple of 1/1024, where noise would make the two differ.
    fn value(&self) -> Option<f64> {
        let value = match self {
            Self::Leaf(_, value) => *value,
            Self::Prefix("- ", of) => -of.value()?,
            Self::Prefix(_, of) => f64::from(of.value()? == 0.0),
            Self::Infix(a, sign, b) => infix(a.value()?, sign, b.value()?),
            Self::Call(name, all) => call(
                name,
                &all.iter().map(Self::value).collect::<Option<Vec<_>>>()?,
            ),
        };
        let value = if value.is_finite() { value } else { 0.0 };
        (value.abs() < 100.0 && (value * 1024.0).fract() == 0.0).then_some(value)
    }
}

fn infix(a: f64, sign: &str, b: f64) -> f64 {
    match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "^" => libm::pow(a, b),
        "or" => f64::from(a != 0.0 || b != 0.0),
        "and" => f64::from(a != 0.0 && b != 0.0),
        "!=" => f64::from(a != b),
        _ => f64::from(
            a < b && sign.contains('<')
                || a > b && sign.contains('>')
                || a == b && sign.contains('='),
        ),
    }
}

fn call(name: &str, values: &[f64]) -> f64 {
    match (name, values) {
        ("abs", [x]) => x.abs(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("round", [x]) => x.round(),
        ("sqrt", [x]) => x.sqrt(),
        ("ln", [x]) => libm::log(*x),
        ("min", [a, b, c]) => a.min(*b).min(*c),
        ("max", [a, b, c]) => a.max(*b).max(*c),
        ("clamp", [x, low, high]) => x.max(*low).min(*high),
        ("if", [test, yes, no]) => *if *test == 0.0 { no } else { yes },
        ("curve", [x, _, left, _, right]) => left + (right - left) * x.clamp(0.0, 4.0) / 4.0,
        _ => unreachable!(),
    }
}

fn tree() -> impl Strategy<Value = Tree> {
    const LEAVES: &[(&str, f64)] = &[
        ("0", 0.0),
        ("1", 1.0),
        ("2", 2.0),
        ("0.4e1", 4.0),
        ("25%", 0.25),
        ("x", 3.0),
        ("source.x", 3.0),
        ("'y z'", -0.5),
    ];
    let leaf = select(LEAVES).prop_map(|(text, value)| Tree::Leaf(text, value));
    leaf.prop_recursive(5, 24, 3, |inner| {
        let infixes = [0, 1, 3, 4, 4, 5, 5, 7].map(|at| LEVELS[at]).concat();
        let unary = select(&["abs", "floor", "ceil", "round", "sqrt", "ln"][..]);
        let ternary = select(&["min", "max", "clamp", "if"][..]);
        let curve = |[x, left, right]: [Tree; 3]| {
            Tree::Call("curve", vec![x, Tree::Leaf("0", 0.0), left, Tree::Leaf("4", 4.0), right])
        };
        prop_oneof![
            10 => (inner.clone(), select(infixes), inner.clone()).prop_map(|(a, sign, b)| Tree::Infix(a.into(), sign, b.into())),
            3 => (select(&["not ", "- "][..]), inner.clone()).prop_map(|(sign, of)| Tree::Prefix(sign, of.into())),
            2 => (unary, vec(inner.clone(), 1)).prop_map(|(name, all)| Tree::Call(name, all)),
            2 => (ternary, vec(inner.clone(), 3)).prop_map(|(name, all)| Tree::Call(name, all)),
            1 => [inner.clone(), inner.clone(), inner].prop_map(curve),
        ]
    })
}

fn noise() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "(",
        ")",
        "(",
        ")",
        ",",
        ".",
        "'",
        "%",
        " ",
        "+",
        "-",
        "*",
        "/",
        "^",
        "<",
        "=",
        "!",
        "e",
        "0",
        "9",
        "1e308",
        "x",
        "not ",
        " or ",
        "min(",
        "curve(",
        "if(",
        "ln(",
        "source",
        "tag.",
        "é",
        "\u{1F600}",
        "\n",
    ];
    prop_oneof![
        3 => vec(select(PIECES), 0..12).prop_map(|pieces| pieces.concat()),
        1 => vec(any::<char>(), 0..12).prop_map(String::from_iter),
    ]
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn it_agrees_with_the_reference(
        (tree, expected) in tree().prop_filter_map("inexact", |tree| Some((tree.text(0), tree.value()?))),
    ) {
        prop_assert_eq!(value(&tree), Ok(expected));
    }

    #[test]
    fn any_text_is_refused_or_has_a_finite_value(text in noise()) {
        match definitions().compile(text.as_str()) {
            Ok(formula) => prop_assert!(formula.evaluate(&Stats::default(), None).is_finite()),
            Err(error) => prop_assert!(error.position() <= text.chars().count() + 1),
        }
    }
}

#[test]
fn a_formula_may_reach_its_limits_and_not_pass_them() {
    let longest = "1+".repeat(2047) + "10";
    assert_eq!(value(&longest), Ok(2057.0));
    for too_long in [longest + "0", "(".repeat(10_000_000)] {
        let error = value(&too_long).unwrap_err();
        assert!(
            error.contains("at most 4096 characters") && error.len() < 200,
            "{error}"
        );
    }
    for (open, close) in [
        ("(", ")"),
        ("abs(", ")"),
        ("-", ""),
        ("not ", ""),
        ("1^", ""),
    ] {
        let nested = |levels: usize| value(&(open.repeat(levels) + "1" + &close.repeat(levels)));
        assert_eq!(nested(64), Ok(1.0));
        assert!(nested(65).unwrap_err().contains("at most 64 levels"));
    }
}
