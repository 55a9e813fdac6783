//! Picks the instructions that the machine can run for a whole warp at once.

use crate::math::{
    Clamp, Comparison, Conversion, FloatMode, FloatOp, HOST_FUSES, IntOp, Logic, Part, Rounding,
};
use crate::program::{Compute, Instruction, Op, Register, VectorOp};
use crate::types::{Format, Int, Type};

const U32: Type = Type::B32;
const I32: Type = Type::Int(Int {
    bits: 32,
    signed: true,
});
const U64: Type = Type::B64;
const I64: Type = Type::Int(Int {
    bits: 64,
    signed: true,
});
const F32: Type = Type::Float(Format::F32);
const F64: Type = Type::Float(Format::F64);

impl VectorOp {
    /// `is_wide` says that the first destination has 64 bits.
    pub fn of(instruction: &Instruction, is_wide: bool) -> VectorOp {
        let Op::Compute(op) = instruction.op else {
            return VectorOp::None;
        };
        let is_padding = |register| register == Register::SINK;
        match (op, is_wide) {
            (Compute::Move, false) => VectorOp::Move32,
            (Compute::Move, true) => VectorOp::Move64,
            (Compute::Select, false) => VectorOp::Select32,
            (Compute::Select, true) => VectorOp::Select64,
            (Compute::Pack(16), false) => VectorOp::Pack16,
            (Compute::Pack(32), true) => VectorOp::Pack32,
            (Compute::Unpack(16), _)
                if instruction.destinations[2..]
                    .iter()
                    .copied()
                    .all(is_padding) =>
            {
                VectorOp::Unpack16
            }
            (Compute::Unpack(32), _) => VectorOp::Unpack32,
            (Compute::Int(op, ty), false) => narrow_integer(op, ty),
            (Compute::Int(op, ty), true) => wide_integer(op, ty),
            (Compute::Float(op, mode), _) => float(op, mode),
            (Compute::Convert(conversion), _) => convert(conversion, is_wide),
            (Compute::SetPredicate(comparison), _)
                if instruction.sources[2] == Register::ZERO
                    && is_padding(instruction.destinations[1]) =>
            {
                compare(comparison)
            }
            _ => VectorOp::None,
        }
    }
}

fn narrow_integer(op: IntOp, ty: Int) -> VectorOp {
    match (op, Type::Int(ty)) {
        (IntOp::Add, _) => VectorOp::Add32,
        (IntOp::Subtract, _) => VectorOp::Subtract32,
        (IntOp::Negate, _) => VectorOp::Negate32,
        (IntOp::And, _) => VectorOp::And32,
        (IntOp::Or, _) => VectorOp::Or32,
        (IntOp::Xor, _) => VectorOp::Xor32,
        (IntOp::Not, _) => VectorOp::Not32,
        (IntOp::ShiftLeft, _) => VectorOp::ShiftLeft32,
        (IntOp::MultiplyAdd(Part::Low), U32 | I32) => VectorOp::MultiplyAdd32,
        (IntOp::MultiplyAdd(Part::High), U32) => VectorOp::MultiplyAddHighU32,
        (IntOp::MultiplyAdd(Part::High), I32) => VectorOp::MultiplyAddHighI32,
        (IntOp::Divide, U32) => VectorOp::DivideU32,
        (IntOp::Divide, I32) => VectorOp::DivideI32,
        (IntOp::Remainder, U32) => VectorOp::RemainderU32,
        (IntOp::Remainder, I32) => VectorOp::RemainderI32,
        (IntOp::Min, U32) => VectorOp::MinU32,
        (IntOp::Min, I32) => VectorOp::MinI32,
        (IntOp::Max, U32) => VectorOp::MaxU32,
        (IntOp::Max, I32) => VectorOp::MaxI32,
        (IntOp::ShiftRight, U32) => VectorOp::ShiftRightU32,
        (IntOp::ShiftRight, I32) => VectorOp::ShiftRightI32,
        (
            IntOp::FunnelShift {
                left: true,
                clamp: false,
            },
            _,
        ) => VectorOp::FunnelLeft,
        (
            IntOp::FunnelShift {
                left: false,
                clamp: false,
            },
            _,
        ) => VectorOp::FunnelRight,
        _ => VectorOp::None,
    }
}

fn wide_integer(op: IntOp, ty: Int) -> VectorOp {
    match (op, Type::Int(ty)) {
        (IntOp::Add, _) => VectorOp::Add64,
        (IntOp::Subtract, _) => VectorOp::Subtract64,
        (IntOp::And, _) => VectorOp::And64,
        (IntOp::Or, _) => VectorOp::Or64,
        (IntOp::Xor, _) => VectorOp::Xor64,
        (IntOp::ShiftLeft, _) => VectorOp::ShiftLeft64,
        (IntOp::MultiplyAdd(Part::Low), U32) => VectorOp::MultiplyAddWideU32,
        (IntOp::MultiplyAdd(Part::Low), I32) => VectorOp::MultiplyAddWideI32,
        (IntOp::MultiplyAdd(Part::Low), U64 | I64) => VectorOp::MultiplyAdd64,
        (IntOp::ShiftRight, U64) => VectorOp::ShiftRightU64,
        (IntOp::ShiftRight, I64) => VectorOp::ShiftRightI64,
        _ => VectorOp::None,
    }
}

fn float(op: FloatOp, mode: FloatMode) -> VectorOp {
    if !mode.is_default() || (op == FloatOp::FusedMultiplyAdd && !HOST_FUSES) {
        return VectorOp::None;
    }
    match (op, mode.format) {
        (FloatOp::Add, Format::F32) => VectorOp::AddF32,
        (FloatOp::Subtract, Format::F32) => VectorOp::SubtractF32,
        (FloatOp::Multiply, Format::F32) => VectorOp::MultiplyF32,
        (FloatOp::FusedMultiplyAdd, Format::F32) => VectorOp::FusedF32,
        (FloatOp::Divide, Format::F32) => VectorOp::DivideF32,
        (FloatOp::Reciprocal, Format::F32) => VectorOp::ReciprocalF32,
        (FloatOp::SquareRoot, Format::F32) => VectorOp::SquareRootF32,
        (FloatOp::Abs, Format::F32) => VectorOp::AbsF32,
        (FloatOp::Negate, Format::F32) => VectorOp::NegateF32,
        (
            FloatOp::Extreme {
                max,
                keeps_nan: false,
                xor_sign: false,
            },
            Format::F32,
        ) => {
            if max {
                VectorOp::MaxF32
            } else {
                VectorOp::MinF32
            }
        }
        (FloatOp::Add, Format::F64) => VectorOp::AddF64,
        (FloatOp::Subtract, Format::F64) => VectorOp::SubtractF64,
        (FloatOp::Multiply, Format::F64) => VectorOp::MultiplyF64,
        (FloatOp::FusedMultiplyAdd, Format::F64) => VectorOp::FusedF64,
        (FloatOp::Divide, Format::F64) => VectorOp::DivideF64,
        _ => VectorOp::None,
    }
}

fn compare(comparison: Comparison) -> VectorOp {
    let Comparison {
        relation,
        ty,
        flush: false,
        logic: Logic::Or,
        negate: false,
    } = comparison
    else {
        return VectorOp::None;
    };
    match ty {
        U32 => VectorOp::CompareU32(relation),
        I32 => VectorOp::CompareI32(relation),
        F32 => VectorOp::CompareF32(relation),
        U64 => VectorOp::CompareU64(relation),
        I64 => VectorOp::CompareI64(relation),
        F64 => VectorOp::CompareF64(relation),
        _ => VectorOp::None,
    }
}

fn convert(conversion: Conversion, is_wide: bool) -> VectorOp {
    let Conversion {
        to,
        from,
        rounding,
        flush: false,
        finite: false,
        clamp: Clamp::None,
        ..
    } = conversion
    else {
        return VectorOp::None;
    };
    match (from, to, rounding) {
        (U32, U64 | I64, _) => VectorOp::U32ToU64,
        (I32, U64 | I64, _) => VectorOp::I32ToI64,
        (U32 | I32 | U64 | I64, U32 | I32, _) if !is_wide => VectorOp::Move32,
        (U32, F32, Rounding::NearestEven) => VectorOp::U32ToF32,
        (I32, F32, Rounding::NearestEven) => VectorOp::I32ToF32,
        (F32, I32, Rounding::TowardZero) if !is_wide => VectorOp::F32ToI32,
        (F32, F64, _) => VectorOp::F32ToF64,
        (F64, F32, Rounding::NearestEven) => VectorOp::F64ToF32,
        _ => VectorOp::None,
    }
}
