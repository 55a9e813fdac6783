//! Moves, loads, stores, atomics and address conversions.

use super::depot::Depot;
use super::instruction::Decoder;
use super::special;
use crate::address::SHARED_WINDOW;
use crate::math::{AtomicOp, IntOp};
use crate::program::{Access, Op};
use crate::syntax::Operand;
use crate::types::{Int, Space, Type};

const SCOPES: [&str; 5] = ["cta", "cluster", "gpu", "gl", "sys"];
const CACHE_OPERATORS: [&str; 8] = ["ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"];

const ATOMICS: [(&str, AtomicOp); 10] = [
    ("add", AtomicOp::Add),
    ("min", AtomicOp::Min),
    ("max", AtomicOp::Max),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("inc", AtomicOp::Increment),
    ("dec", AtomicOp::Decrement),
    ("exch", AtomicOp::Exchange),
    ("cas", AtomicOp::CompareAndSwap),
];

impl<'a> Decoder<'a, '_, '_> {
    pub(super) fn mov(&mut self) -> Option<Op> {
        let ty = self.ty()?;
        let part_bits = |parts: &[_]| {
            matches!(parts.len(), 2 | 4).then(|| ty.storage().bits / parts.len() as u8)
        };
        match self.operands {
            [Operand::Vector(parts), _] => {
                self.operand();
                self.destinations(parts)?;
                self.sources(ty, 0..1)?;
                part_bits(parts).filter(|&bits| bits >= 8).map(Op::Unpack)
            }
            [_, Operand::Vector(parts)] => {
                self.destination()?;
                self.operand();
                self.vector_sources(parts, ty, 0)?;
                part_bits(parts).filter(|&bits| bits >= 8).map(Op::Pack)
            }
            [_, Operand::Name(name)] if special::is_clock(name) => {
                self.destination()?;
                self.operand().map(|_| Op::Clock)
            }
            _ => self.computes(ty, 1).map(|()| Op::Move),
        }
    }

    pub(super) fn load(&mut self) -> Option<Op> {
        let access = self.access()?;
        let elements = self.elements(access)?;
        self.destinations(elements)?;
        self.address().map(|()| Op::Load(access))
    }

    pub(super) fn store(&mut self) -> Option<Op> {
        let access = self.access()?;
        self.address()?;
        let elements = self.elements(access)?;
        self.vector_sources(elements, access.element, 2)
            .map(|()| Op::Store(access))
    }

    pub(super) fn atomic(&mut self) -> Option<Op> {
        let access = Access {
            strong: true,
            ..self.access().filter(|access| access.count == 1)?
        };
        let op = self.choice(&ATOMICS)?;
        self.flag("noftz");
        if !matches!(
            (op, access.element),
            (_, Type::Int(_)) | (AtomicOp::Add | AtomicOp::Exchange, _)
        ) {
            return None;
        }
        if self.text.opcode == "atom" {
            self.destination()?;
        }
        self.address()?;
        self.sources(
            access.element,
            if op == AtomicOp::CompareAndSwap {
                2..4
            } else {
                2..3
            },
        )?;
        Some(Op::Atomic(op, access))
    }

    pub(super) fn fence(&mut self) -> Option<Op> {
        self.any_flag(&["sc", "acq_rel", "acquire", "release"]);
        self.any_flag(&SCOPES).then_some(Op::Fence)
    }

    /// Only shared memory has addresses of its own.
    pub(super) fn cvta(&mut self) -> Option<Op> {
        let ty = self.ty().filter(|&ty| ty == Type::B64)?;
        let op = if self.flag("to") {
            IntOp::Subtract
        } else {
            IntOp::Add
        };
        self.computes(ty, 1)?;
        if self.modifier(Space::named)? != Space::Shared {
            return Some(Op::Move);
        }
        self.decoded.sources[1] = self.constant(SHARED_WINDOW);
        Some(Op::Int(op, Int::unsigned(64)))
    }

    pub(super) fn isspacep(&mut self) -> Option<Op> {
        self.computes(Type::B64, 1)?;
        self.modifier(Space::named).map(Op::IsInSpace)
    }

    fn access(&mut self) -> Option<Access> {
        let is_hint = |word: &str| {
            CACHE_OPERATORS.contains(&word) || word.starts_with("L1::") || word.starts_with("L2::")
        };
        while self.modifier(|word| is_hint(word).then_some(())).is_some() {}
        self.flag("weak");
        self.any_flag(&SCOPES);
        let releases = self.any_flag(&["release", "acq_rel"]);
        Some(Access {
            space: self.modifier(Space::named).unwrap_or(Space::Generic),
            element: self.ty()?,
            count: self.choice(&[("v2", 2), ("v4", 4)]).unwrap_or(1),
            strong: releases || self.any_flag(&["volatile", "relaxed", "acquire"]),
            releases,
        })
    }

    fn elements(&mut self, access: Access) -> Option<&'a [Operand<'a>]> {
        let elements = match self.operand()? {
            Operand::Vector(elements) => elements,
            scalar => std::slice::from_ref(scalar),
        };
        (elements.len() == usize::from(access.count)).then_some(elements)
    }

    fn vector_sources(&mut self, elements: &[Operand<'a>], ty: Type, first: usize) -> Option<()> {
        for (index, element) in (first..).zip(elements) {
            *self.decoded.sources.get_mut(index)? = self.readable(element, ty)?;
        }
        Some(())
    }

    /// Takes `[base+offset]` as the first two sources.
    fn address(&mut self) -> Option<()> {
        let Operand::Address(base, offset) = self.operand()? else {
            return None;
        };
        match &self.frame.depot {
            Some(depot) if Depot::is_base(base) => {
                self.decoded.sources[0] = self.frame.input(depot.address(*offset))
            }
            _ => {
                self.decoded.sources[0] = self.readable(base, Type::B64)?;
                self.decoded.sources[1] = self.constant(*offset);
            }
        }
        Some(())
    }
}
