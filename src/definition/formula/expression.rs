//! A parsed formula, and its evaluation.
//!
//! Every step gives a finite number. Steps keep full precision, except where noise would show: terms
//! that cancel are rounded, and so is whatever is compared or made whole.

use super::{function::Function, operator::Operator, variable::Variable};

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(super) root: Node,
    /// One for each name in the text, with its byte offset.
    pub(super) variables: Vec<(Variable, usize)>,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Number(f64),
    /// An index into the variables.
    Variable(usize),
    Negate(Box<Node>),
    Not(Box<Node>),
    /// Operators that apply from left to right. It is flat, so that a long sum is not a deep tree.
    Chain(Box<Node>, Vec<(Operator, Node)>),
    Call(Function, Vec<Node>),
}

impl Expression {
    pub(super) fn of_variable(variable: Variable) -> Self {
        Self {
            root: Node::Variable(0),
            variables: vec![(variable, 0)],
        }
    }

    /// `read` must give finite values.
    #[inline]
    pub(crate) fn evaluate(&self, read: &impl Fn(&Variable) -> f64) -> f64 {
        self.value(&self.root, read)
    }

    /// Most nodes are leaves, which this reads without a call.
    #[inline]
    fn value(&self, node: &Node, read: &impl Fn(&Variable) -> f64) -> f64 {
        match node {
            Node::Number(number) => *number,
            Node::Variable(index) => read(&self.variables[*index].0),
            _ => self.compute(node, read),
        }
    }

    fn compute(&self, node: &Node, read: &impl Fn(&Variable) -> f64) -> f64 {
        match node {
            Node::Number(_) | Node::Variable(_) => self.value(node, read),
            Node::Negate(operand) => -self.value(operand, read),
            Node::Not(operand) => f64::from(self.value(operand, read) == 0.0),
            Node::Chain(first, rest) => rest
                .iter()
                .fold(self.value(first, read), |left, (operator, right)| {
                    operator.apply(left, self.value(right, read))
                }),
            Node::Call(function, arguments) => {
                function.apply(arguments.len(), |at| self.value(&arguments[at], read))
            }
        }
    }
}
