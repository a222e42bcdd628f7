//! Parsing a formula, by precedence climbing.
//!
//! `expression(loosest)` reads an operand, and then each operator that binds at least as tightly as
//! `loosest`. Brackets, calls, prefix operators and `^` each add a level. The limit on levels bounds
//! the recursion, here and in evaluation.

use std::fmt::Display;

use super::{
    error::FormulaError,
    expression::{Expression, Node},
    function::Function,
    lexer::{Token, tokens},
    operator::{Operator, Precedence},
    variable::{StatLink, Variable},
};

const MAX_CHARACTERS: usize = 4096;
const MAX_LEVELS: usize = 64;

/// `arguments` are names that stand for the game's values, and not for stats.
pub(super) fn parse(text: &str, arguments: &[&str]) -> Result<Expression, FormulaError> {
    if let Some((offset, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        let problem = format_args!("a formula has at most {MAX_CHARACTERS} characters");
        return Err(FormulaError::at(text, offset, problem));
    }
    let mut parser = Parser {
        text,
        arguments,
        tokens: tokens(text)?,
        next: 0,
        level: 0,
        variables: Vec::new(),
    };
    let root = parser.expression(Precedence::Or)?;
    parser.expect(&Token::End, "expected an operator or the end")?;
    let variables = parser.variables;
    Ok(Expression { root, variables })
}

type Parsed<T = Node> = Result<T, FormulaError>;

struct Parser<'a> {
    text: &'a str,
    arguments: &'a [&'a str],
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
    level: usize,
    variables: Vec<(Variable, usize)>,
}

impl<'a> Parser<'a> {
    fn expression(&mut self, loosest: Precedence) -> Parsed {
        let first = self.operand(loosest)?;
        let mut rest = Vec::new();
        while let &Token::Operator(operator) = self.peek()
            && operator.precedence() >= loosest
        {
            self.next += 1;
            let right = match operator {
                // It groups to the right, and `2 ^ -1` needs no brackets.
                Operator::Power => self.nested(Precedence::Negation)?,
                _ => self.expression(operator.precedence().tighter())?,
            };
            rest.push((operator, right));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Node::Chain(first.into(), rest)
        })
    }

    fn nested(&mut self, loosest: Precedence) -> Parsed {
        if self.level == MAX_LEVELS {
            let problem = format_args!("a formula has at most {MAX_LEVELS} levels");
            return Err(self.error(self.next, problem));
        }
        self.level += 1;
        let node = self.expression(loosest);
        self.level -= 1;
        node
    }

    fn operand(&mut self, loosest: Precedence) -> Parsed {
        let start = self.next;
        match self.take() {
            Token::Number(number) => Ok(Node::Number(number)),
            Token::Operator(Operator::Subtract) => Ok(match self.nested(Precedence::Negation)? {
                Node::Number(number) => Node::Number(-number),
                operand => Node::Negate(operand.into()),
            }),
            Token::Not if loosest <= Precedence::Not => {
                Ok(Node::Not(self.nested(Precedence::Not)?.into()))
            }
            Token::Not => Err(self.error(start, "here `not` needs brackets: `(not x)`")),
            Token::Open => {
                let inner = self.nested(Precedence::Or)?;
                self.expect(&Token::Close, "expected an operator or `)`")?;
                Ok(inner)
            }
            Token::Word(name) if self.take_if(&Token::Open) => self.call(start, name),
            Token::Word(prefix) if self.take_if(&Token::Dot) => {
                let variable = self.dotted(prefix);
                let variable = variable.map_err(|problem| self.error(start, problem))?;
                Ok(self.variable(start, variable))
            }
            Token::Word(id) => Ok(self.name(start, id)),
            Token::Quoted(id) => Ok(self.name(start, &id)),
            _ => Err(self.error(start, "expected a number, a name or `(`")),
        }
    }

    /// What follows a prefix or a link, and its dot.
    fn dotted(&mut self, prefix: &str) -> Result<Variable, String> {
        let id = self.id()?;
        match self.take_if(&Token::Dot) {
            true => Variable::with_prefixes(prefix, &id, &self.id()?),
            false => Variable::with_prefix(prefix, &id),
        }
    }

    fn id(&mut self) -> Result<String, String> {
        match self.take() {
            Token::Word(id) => Ok(id.to_owned()),
            Token::Quoted(id) => Ok(id),
            _ => Err("expected an id after the dot".to_owned()),
        }
    }

    fn name(&mut self, start: usize, id: &str) -> Node {
        let variable = match self.arguments.iter().position(|&name| name == id) {
            Some(index) => Variable::Argument(index),
            None => Variable::Stat(StatLink::unlinked(id.into())),
        };
        self.variable(start, variable)
    }

    fn variable(&mut self, start: usize, variable: Variable) -> Node {
        self.variables.push((variable, self.tokens[start].0));
        Node::Variable(self.variables.len() - 1)
    }

    fn call(&mut self, start: usize, name: &str) -> Parsed {
        let Some((_, function)) = Function::NAMES
            .into_iter()
            .find(|&(known, _)| known == name)
        else {
            let known = Function::NAMES.map(|(known, _)| known).join(", ");
            let problem = format_args!("there is no function `{name}`; there are {known}");
            return Err(self.error(start, problem));
        };
        let mut arguments = Vec::new();
        while !self.take_if(&Token::Close) {
            if !arguments.is_empty() {
                self.expect(&Token::Comma, "expected an operator, `,` or `)`")?;
            }
            arguments.push(self.nested(Precedence::Or)?);
        }
        if let Err(takes) = function.check_count(arguments.len()) {
            return Err(self.error(start, format_args!("`{name}` takes {takes}")));
        }
        if function == Function::Curve && !is_ascending(&arguments[1..]) {
            return Err(self.error(start, "the points of a `curve` go from low x to high x"));
        }
        if function == Function::Random {
            arguments.push(self.variable(start, Variable::Roll));
        }
        Ok(Node::Call(function, arguments))
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].1
    }

    /// It stays at `End`.
    fn take(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.next += usize::from(token != Token::End);
        token
    }

    fn take_if(&mut self, wanted: &Token) -> bool {
        self.peek() == wanted && self.take() == *wanted
    }

    fn expect(&mut self, wanted: &Token, problem: &str) -> Parsed<()> {
        if self.take_if(wanted) {
            return Ok(());
        }
        let follows_word = matches!(self.tokens[self.next - 1].1, Token::Word(_));
        let hint = match self.peek() {
            Token::Word(_) if follows_word => "; an id of several words goes in single quotes",
            _ => "",
        };
        Err(self.error(self.next, format_args!("{problem}{hint}")))
    }

    fn error(&self, token: usize, problem: impl Display) -> FormulaError {
        FormulaError::at(self.text, self.tokens[token].0, problem)
    }
}

/// Only the points whose x is a plain number can be checked.
fn is_ascending(points: &[Node]) -> bool {
    let known = points.iter().step_by(2).filter_map(|x| match x {
        Node::Number(x) => Some(x),
        _ => None,
    });
    known.is_sorted()
}
