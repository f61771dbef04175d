//! What operators and built-in functions do to values.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Pow, Signed, ToPrimitive};

use super::fault::Cause;
use super::{Number, Type, Value, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Floor,
    Ceil,
    Abs,
    Root,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Gcd,
    Lcm,
    Choose,
}

impl Unary {
    /// The type of the operand, and of the result.
    pub(super) fn operand(self) -> Type {
        if self == Self::Not { Type::Truth } else { Type::Number }
    }

    /// With `may_round`, a root need not be a fraction.
    pub(super) fn apply(self, value: &Value, may_round: bool) -> Result<Value, Cause> {
        Ok(Value::Number(match self {
            Self::Not => return Ok(Value::Truth(!value.is_true())),
            Self::Negate => value.number().negated(),
            Self::Floor => value.number().floor(),
            Self::Ceil => value.number().negated().floor().negated(),
            Self::Abs => value.number().negated().max(value.number().clone()),
            Self::Root => root(value.number(), may_round)?,
        }))
    }
}

impl Binary {
    /// The type of both operands, unless any will do, and the type of the result.
    pub(super) fn types(self) -> (Option<Type>, Type) {
        use Binary::*;
        match self {
            Or | And => (Some(Type::Truth), Type::Truth),
            Equal | Unequal => (None, Type::Truth),
            Below | AtMost | Above | AtLeast => (Some(Type::Number), Type::Truth),
            _ => (Some(Type::Number), Type::Number),
        }
    }

    /// What it makes of no values at all.
    pub(super) fn identity(self) -> Option<Value> {
        match self {
            Self::Or | Self::And => Some(Value::Truth(self == Self::And)),
            Self::Add | Self::Gcd => Some(0.into()),
            Self::Multiply | Self::Lcm => Some(1.into()),
            _ => None,
        }
    }

    /// Whether `left` is the result whatever follows it.
    #[inline]
    pub(super) fn is_settled_by(self, left: &Value) -> bool {
        matches!((self, left), (Self::Or, Value::Truth(true)) | (Self::And, Value::Truth(false)))
    }

    #[inline]
    pub(super) fn apply(self, left: &Value, right: &Value) -> Result<Value, Cause> {
        Ok(Value::Truth(match self {
            Self::Or => left.is_true() || right.is_true(),
            Self::And => left.is_true() && right.is_true(),
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Below => left.number() < right.number(),
            Self::AtMost => left.number() <= right.number(),
            Self::Above => left.number() > right.number(),
            Self::AtLeast => left.number() >= right.number(),
            _ => {
                return match self.calculate(left.number(), right.number())? {
                    big @ Number::Big(_) if big.bits() > limits::BITS => Err(Cause::TooLarge),
                    number => Ok(number.into()),
                };
            }
        }))
    }

    #[inline]
    fn calculate(self, a: &Number, b: &Number) -> Result<Number, Cause> {
        match self {
            Self::Add => Ok(a.plus(b)),
            Self::Subtract => Ok(a.minus(b)),
            Self::Multiply => Ok(a.times(b)),
            Self::Divide => a.over(b).ok_or(Cause::DivisionByZero),
            Self::Remainder => a.modulo(b).ok_or(Cause::DivisionByZero),
            Self::Min => Ok(a.min(b).clone()),
            Self::Max => Ok(a.max(b).clone()),
            Self::Power => power(a, b),
            Self::Choose => choose(whole(a)?, whole(b)?),
            _ => Ok(match (a.small(), b.small(), self) {
                (Some(a), Some(b), Self::Gcd) => i64::from(a).gcd(&b.into()).into(),
                (Some(a), Some(b), _) => i64::from(a).lcm(&b.into()).into(),
                (.., Self::Gcd) => whole(a)?.gcd(&whole(b)?).into(),
                _ => whole(a)?.lcm(&whole(b)?).into(),
            }),
        }
    }
}

fn whole(number: &Number) -> Result<BigInt, Cause> {
    number.whole().ok_or_else(|| Cause::NotWhole(number.clone()))
}

fn power(base: &Number, exponent: &Number) -> Result<Number, Cause> {
    let exponent = whole(exponent)?;
    if exponent.magnitude() * (base.bits() - 1) > limits::BITS.into() {
        return Err(Cause::TooLarge);
    }
    let power = Number::from(Pow::pow(base.ratio(), exponent.magnitude()));
    if exponent.is_negative() {
        return Number::ONE.over(&power).ok_or(Cause::DivisionByZero);
    }
    Ok(power)
}

/// The square root: exact if it is a fraction, and otherwise rounded down.
fn root(number: &Number, may_round: bool) -> Result<Number, Cause> {
    if *number < Number::ZERO {
        return Err(Cause::NegativeRoot(number.clone()));
    }
    let (above, below) = number.ratio().into_raw();
    let exact = Number::from(BigRational::new(above.sqrt(), below.sqrt()));
    if exact.times(&exact) == *number {
        return Ok(exact);
    } else if !may_round {
        return Err(Cause::Irrational(number.clone()));
    }
    let scale = BigInt::from(10).pow(limits::ROOT_PLACES);
    Ok(BigRational::new((above * &scale * &scale / below).sqrt(), scale).into())
}

/// The ways to pick `k` things of `n`, which is 0 unless `k` is from 0 to `n`.
fn choose(n: BigInt, k: BigInt) -> Result<Number, Cause> {
    let fewer = (&n - &k).min(k);
    if fewer.is_negative() {
        return Ok(Number::ZERO);
    }
    let mut ways = BigInt::from(1);
    for picked in 0..fewer.to_u64().unwrap_or(u64::MAX) {
        ways = ways * (&n - picked) / (picked + 1);
        if ways.bits() > limits::BITS {
            return Err(Cause::TooLarge);
        }
    }
    Ok(ways.into())
}
