//! Integer arithmetic and bit manipulation.

use super::instruction::Decoder;
use crate::math::{IntOp, Part};
use crate::program::{Op, Register};
use crate::types::{Int, Type};

impl Decoder<'_, '_, '_> {
    pub(super) fn integer(&mut self, ty: Int) -> Option<Op> {
        let opcode = self.text.opcode;
        let (op, operands) = match opcode {
            "add" if self.flag("sat") => (IntOp::AddSaturating, 2),
            "sub" if self.flag("sat") => (IntOp::SubtractSaturating, 2),
            "add" | "addc" => (IntOp::Add, 2),
            "sub" | "subc" => (IntOp::Subtract, 2),
            "mul" => (IntOp::MultiplyAdd(self.part()?), 2),
            "mad" | "madc" => (IntOp::MultiplyAdd(self.part()?), 3),
            "mul24" => (IntOp::MultiplyAdd24(self.part()?), 2),
            "mad24" => (IntOp::MultiplyAdd24(self.part()?), 3),
            "div" => (IntOp::Divide, 2),
            "rem" => (IntOp::Remainder, 2),
            "abs" => (IntOp::Abs, 1),
            "neg" => (IntOp::Negate, 1),
            "min" => (IntOp::Min, 2),
            "max" => (IntOp::Max, 2),
            "sad" => (IntOp::AbsoluteDifferenceAdd, 3),
            "and" => (IntOp::And, 2),
            "or" => (IntOp::Or, 2),
            "xor" => (IntOp::Xor, 2),
            "not" => (IntOp::Not, 1),
            "cnot" => (IntOp::IsZero, 1),
            "lop3" => (IntOp::Lookup, 4),
            "shl" => (IntOp::ShiftLeft, 2),
            "shr" => (IntOp::ShiftRight, 2),
            "shf" => {
                let left = self.choice(&[("l", true), ("r", false)])?;
                (
                    IntOp::FunnelShift {
                        left,
                        clamp: self.clamps()?,
                    },
                    3,
                )
            }
            "popc" => (IntOp::CountOnes, 1),
            "clz" => (IntOp::LeadingZeros, 1),
            "bfind" => (
                IntOp::FindTopBit {
                    as_shift: self.flag("shiftamt"),
                },
                1,
            ),
            "fns" => (IntOp::FindNthBit, 3),
            "brev" => (IntOp::Reverse, 1),
            "bfe" => (IntOp::ExtractField, 3),
            "bfi" => (IntOp::InsertField, 4),
            "bmsk" => (
                IntOp::Mask {
                    clamp: self.clamps()?,
                },
                2,
            ),
            "szext" => (
                IntOp::ExtendField {
                    clamp: self.clamps()?,
                },
                2,
            ),
            "prmt" => (IntOp::Permute, 3),
            "dp4a" | "dp2a" => (
                IntOp::Dot {
                    half: self.part(),
                    second_signed: self.int()?.signed,
                },
                3,
            ),
            _ => return None,
        };
        self.computes(Type::Int(ty), operands)?;

        let carry_in = matches!(opcode, "addc" | "subc" | "madc");
        let carry_out = self.flag("cc");
        if carry_in {
            self.decoded.sources[3] = Register::CARRY;
        }
        if carry_out {
            self.decoded.destinations[1] = Register::CARRY;
        }
        Some(if carry_in || carry_out {
            Op::Carrying(op, ty)
        } else {
            Op::Int(op, ty)
        })
    }

    fn part(&mut self) -> Option<Part> {
        self.choice(&[("lo", Part::Low), ("wide", Part::Low), ("hi", Part::High)])
    }

    fn clamps(&mut self) -> Option<bool> {
        self.choice(&[("clamp", true), ("wrap", false)])
    }
}
