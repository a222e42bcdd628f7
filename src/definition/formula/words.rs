//! A formula as text for players.

use super::{
    expression::{Expression, Node},
    function::Function,
    operator::{Operator, Precedence},
    variable::Variable,
    written::Formula,
};

type Names<'a> = &'a dyn Fn(&Variable) -> String;

impl Formula {
    /// `name` gives the words for each of its names.
    pub(crate) fn in_words(&self, name: Names) -> String {
        match self.expression() {
            Some(expression) => expression.words(&expression.root, Precedence::Or, name),
            None => self.to_string(),
        }
    }
}

impl Expression {
    /// In brackets, if it binds less tightly than `loosest`.
    fn words(&self, node: &Node, loosest: Precedence, name: Names) -> String {
        let (mut text, mut own) = (String::new(), Precedence::Power);
        match node {
            Node::Number(number) => return number.to_string(),
            Node::Variable(index) => return name(&self.variables[*index].0),
            Node::Call(Function::Random, arguments) => {
                let [low, high] =
                    [0, 1].map(|at| self.words(&arguments[at], Precedence::Or.tighter(), name));
                (text, own) = (format!("{low} to {high}"), Precedence::Or);
            }
            Node::Call(function, arguments) => {
                let called = Function::NAMES.iter().filter(|it| it.1 == *function);
                text.extend(called.map(|it| it.0));
                let arguments = arguments
                    .iter()
                    .map(|it| self.words(it, Precedence::Or, name));
                return format!("{text}({})", Vec::from_iter(arguments).join(", "));
            }
            Node::Negate(operand) => {
                own = Precedence::Negation;
                text = format!("-{}", self.words(operand, own, name));
            }
            Node::Not(operand) => {
                own = Precedence::Not;
                let words = self.words(operand, own, name);
                // A name may be a clause: "the hit is critical".
                text = match matches!(**operand, Node::Variable(_)) && words.contains(" is ") {
                    true => words.replacen(" is ", " is not ", 1),
                    false => format!("not {words}"),
                };
            }
            // Each operator of a chain binds at most as tightly as the one before.
            Node::Chain(first, rest) => {
                for (operator, right) in rest {
                    own = operator.precedence();
                    if text.is_empty() {
                        text = self.words(first, own, name);
                    }
                    let right = self.words(right, own.tighter(), name);
                    text = format!("{text} {} {right}", operator.words());
                }
            }
        }
        if own < loosest {
            format!("({text})")
        } else {
            text
        }
    }
}

impl Operator {
    fn words(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Less => "is below",
            Self::AtMost => "is at most",
            Self::Greater => "is above",
            Self::AtLeast => "is at least",
            Self::Equal => "is",
            Self::NotEqual => "is not",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "x",
            Self::Divide => "/",
            Self::Power => "^",
        }
    }
}
