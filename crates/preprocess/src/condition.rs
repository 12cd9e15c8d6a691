//! The expressions of `#if`, evaluated in `intmax_t` and `uintmax_t`.

use source::Span;

use crate::literal::{self, Encoding, Number};
use crate::state::Preprocessor;
use crate::token::{Token, TokenKind};

const DEPTH_LIMIT: u32 = 512;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn truth(value: bool) -> Value {
        Value { bits: value.into(), is_unsigned: false }
    }

    fn wide(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

type Evaluated = Result<Value, (Span, String)>;

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    /// The next token, expanded.
    token: Token,
    depth: u32,
}

impl Preprocessor<'_> {
    /// The value of the expression in `line`, or `None` after reporting an error.
    pub(crate) fn evaluate_condition(&mut self, directive: Token, line: &[Token]) -> Option<i128> {
        self.begin_isolated(line, line.last().unwrap_or(&directive).span);
        let token = self.next_expanded();
        let mut evaluator = Evaluator { preprocessor: self, token, depth: 0 };
        let mut result = evaluator.expression(true);
        if result.is_ok() && evaluator.token.kind != TokenKind::End {
            result = Err(evaluator.unexpected("an operator"));
        }
        let mut token = evaluator.token;
        while token.kind != TokenKind::End {
            token = self.next_unexpanded();
        }
        self.end_isolated();
        result.map(Value::wide).map_err(|(span, message)| self.error(span, message)).ok()
    }
}

fn precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        PipePipe => 1,
        AmpAmp => 2,
        Pipe => 3,
        Caret => 4,
        Amp => 5,
        EqualEqual | BangEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

/// In each method, `live` is false inside an operand that is not evaluated.
impl Evaluator<'_, '_> {
    fn advance(&mut self) {
        self.token = self.preprocessor.next_expanded();
    }

    fn unexpected(&self, wanted: &str) -> (Span, String) {
        let found = match self.token.kind {
            TokenKind::End => "at the end of the condition".into(),
            _ => format!("before '{}'", self.preprocessor.spellings.display(self.token)),
        };
        (self.token.span, format!("expected {wanted} {found}"))
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), (Span, String)> {
        if self.token.kind != kind {
            return Err(self.unexpected(&format!("'{}'", kind.text())));
        }
        self.advance();
        Ok(())
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        if self.depth == DEPTH_LIMIT {
            return Err((self.token.span, format!("the condition is nested more than {DEPTH_LIMIT} deep")));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// expression: conditional ( `,` conditional )*
    fn expression(&mut self, live: bool) -> Evaluated {
        loop {
            let value = self.conditional(live)?;
            if self.token.kind != TokenKind::Comma {
                return Ok(value);
            }
            self.advance();
        }
    }

    /// conditional: binary ( `?` expression `:` conditional )?
    fn conditional(&mut self, live: bool) -> Evaluated {
        let condition = self.binary(1, live)?;
        if self.token.kind != TokenKind::Question {
            return Ok(condition);
        }
        self.advance();
        let holds = condition.bits != 0;
        let then = self.nested(|this| this.expression(live && holds))?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(|this| this.conditional(live && !holds))?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Ok(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    /// binary: unary ( operator unary )*, by precedence climbing
    fn binary(&mut self, lowest: u8, live: bool) -> Evaluated {
        let mut left = self.unary(live)?;
        while let Some(level) = precedence(self.token.kind).filter(|&level| level >= lowest) {
            let operator = self.token;
            self.advance();
            let is_decided = match operator.kind {
                TokenKind::AmpAmp => left.bits == 0,
                TokenKind::PipePipe => left.bits != 0,
                _ => false,
            };
            let right = self.binary(level + 1, live && !is_decided)?;
            left = match apply(operator.kind, left, right) {
                Some(value) => value,
                None if live => return Err((operator.span, "division by zero in a condition".into())),
                None => Value { bits: 0, is_unsigned: left.is_unsigned || right.is_unsigned },
            };
        }
        Ok(left)
    }

    /// unary: ( `+` | `-` | `~` | `!` ) unary | `(` expression `)` | primary
    fn unary(&mut self, live: bool) -> Evaluated {
        let kind = self.token.kind;
        if kind == TokenKind::LeftParen {
            self.advance();
            let value = self.nested(|this| this.expression(live))?;
            self.expect(TokenKind::RightParen)?;
            return Ok(value);
        }
        if !matches!(kind, TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang) {
            let value = self.primary(live)?;
            self.advance();
            return Ok(value);
        }
        self.advance();
        let operand = self.nested(|this| this.unary(live))?;
        Ok(match kind {
            TokenKind::Minus => Value { bits: operand.bits.wrapping_neg(), ..operand },
            TokenKind::Tilde => Value { bits: !operand.bits, ..operand },
            TokenKind::Bang => Value::truth(operand.bits == 0),
            _ => operand,
        })
    }

    /// primary: number | character | identifier | `defined` ...
    fn primary(&mut self, live: bool) -> Evaluated {
        let token = self.token;
        let preprocessor = &mut *self.preprocessor;
        let text = preprocessor.spellings.get(token);
        match token.kind {
            TokenKind::Number => match literal::number(text).map_err(|message| (token.span, message))? {
                Number::Integer(integer) if !integer.is_imaginary => match u64::try_from(integer.value) {
                    Ok(bits) => {
                        Ok(Value { bits, is_unsigned: integer.is_unsigned || bits > i64::MAX as u64 })
                    }
                    Err(_) => Err((token.span, "integer constant is too large for any type".into())),
                },
                _ => Err((token.span, "only integer constants can appear in a condition".into())),
            },
            TokenKind::Character => {
                let character = literal::character(text, preprocessor.options.unsigned_char);
                let (encoding, value, problem) = character.map_err(|message| (token.span, message))?;
                if let Some((flag, message)) = problem {
                    preprocessor.warn(token.span, flag, message);
                }
                Ok(Value {
                    bits: value as u64,
                    is_unsigned: !matches!(encoding, Encoding::Plain | Encoding::Wide),
                })
            }
            TokenKind::Identifier if token.identifier() == Some(preprocessor.known.defined) => self.defined(),
            TokenKind::Identifier if preprocessor.is_c23() && matches!(text, b"true" | b"false") => {
                Ok(Value::truth(text == b"true"))
            }
            TokenKind::Identifier => {
                if live && preprocessor.diagnostics.may_warn("undef") {
                    let message =
                        format!("'{}' is not defined, and evaluates to 0", preprocessor.word(token));
                    preprocessor.warn(token.span, "undef", message);
                }
                Ok(Value::truth(false))
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    /// `defined` identifier | `defined` `(` identifier `)`
    fn defined(&mut self) -> Evaluated {
        self.token = self.preprocessor.next_unexpanded();
        let has_parentheses = self.token.kind == TokenKind::LeftParen;
        if has_parentheses {
            self.token = self.preprocessor.next_unexpanded();
        }
        let name = self.token.identifier().ok_or_else(|| self.unexpected("a macro name"))?;
        if has_parentheses {
            self.token = self.preprocessor.next_unexpanded();
            if self.token.kind != TokenKind::RightParen {
                return Err(self.unexpected("')'"));
            }
        }
        Ok(Value::truth(self.preprocessor.macros.lookup(name).is_some()))
    }
}

/// Returns `None` for a division by zero.
fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    if matches!(operator, ShiftLeft | ShiftRight) {
        // A negative count shifts the other way.
        let count = right.wide().unsigned_abs().min(64) as u32;
        let shifts_left = (operator == ShiftLeft) == (right.wide() >= 0);
        let bits = if shifts_left { left.wide() << count } else { left.wide() >> count };
        return Some(Value { bits: bits as u64, ..left });
    }
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (Value { is_unsigned, ..left }.wide(), Value { is_unsigned, ..right }.wide());
    let number = |value: i128| Value { bits: value as u64, is_unsigned };
    Some(match operator {
        Star => number(a.wrapping_mul(b)),
        Slash => number(a.checked_div(b)?),
        Percent => number(a.checked_rem(b)?),
        Plus => number(a + b),
        Minus => number(a - b),
        Amp => number(a & b),
        Caret => number(a ^ b),
        Pipe => number(a | b),
        Less => Value::truth(a < b),
        Greater => Value::truth(a > b),
        LessEqual => Value::truth(a <= b),
        GreaterEqual => Value::truth(a >= b),
        EqualEqual => Value::truth(a == b),
        BangEqual => Value::truth(a != b),
        AmpAmp => Value::truth(a != 0 && b != 0),
        _ => Value::truth(a != 0 || b != 0),
    })
}
