//! The conversation with the parent.

use std::io::{self, Read, Write};

use crate::native::message::{self, Part};
use crate::native::{self, Architectures, Call, Compile, GREETING, Link};
use crate::os;
#[cfg(target_os = "linux")]
use crate::precompiled::Precompiled;

/// Only on Linux can a worker see which files go into parsed headers, and so tell that they are stale.
#[cfg(not(target_os = "linux"))]
#[derive(Default)]
struct Precompiled {}

#[cfg(not(target_os = "linux"))]
impl Precompiled {
    fn compile(&mut self, call: Compile) -> Result<native::Output, native::Failure> {
        call.answer()
    }
}

/// The one argument is the parent's process id.
pub fn until_hung_up() {
    let argument = std::env::args().nth(1);
    let parent = argument.and_then(|it| it.parse().ok());
    let Some(connection) = parent.and_then(os::attach) else {
        return;
    };
    let _ = native::on_large_stack(&|| drop(serve(&connection)));
}

fn serve(mut connection: impl Read + Write) -> io::Result<()> {
    connection.write_all(&[GREETING])?;
    let mut precompiled = Precompiled::default();
    loop {
        let call = message::receive(&mut connection)?;
        let answer = answer(&call, &mut precompiled).ok_or(io::ErrorKind::InvalidData)?;
        connection.write_all(&answer)?;
    }
}

fn answer(mut call: &[u8], precompiled: &mut Precompiled) -> Option<Vec<u8>> {
    let call = &mut call;
    Some(match u32::take(call)? {
        Architectures::KIND => encode(&Architectures::take(call)?.answer()),
        Compile::KIND => encode(&precompiled.compile(Compile::take(call)?)),
        Link::KIND => encode(&Link::take(call)?.answer()),
        _ => return None,
    })
}

fn encode(answer: &impl Part) -> Vec<u8> {
    message::written_by(|out| answer.put(out))
}
