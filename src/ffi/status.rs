//! Turns errors and panics into a status and a message.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::fmt::{self, Write};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{Once, OnceLock};
use std::thread;

use cdtree_status::*;

use crate::Error;
use crate::workers::THREAD_NAME;

/// The outcome of a call. The numbers never change.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum cdtree_status {
    /// Success.
    CDTREE_OK = 0,
    /// A pointer is NULL, or is not aligned for its type.
    CDTREE_ERROR_POINTER = 1,
    /// A setting or an argument is unknown, out of range, or does not apply to the job.
    CDTREE_ERROR_PARAMETER = 2,
    /// An input is empty, or its size does not match another's.
    CDTREE_ERROR_SHAPE = 3,
    /// A cell, a target or a weight has a value that cannot be used.
    CDTREE_ERROR_DATA = 4,
    /// An input is past one of the library's limits.
    CDTREE_ERROR_LIMIT = 5,
    /// The handle holds no tree yet.
    CDTREE_ERROR_NOT_BUILT = 6,
    /// A file could not be read or written.
    CDTREE_ERROR_IO = 7,
    /// A CSV file is malformed or ambiguous.
    CDTREE_ERROR_CSV = 8,
    /// A saved model is damaged, or comes from a newer release.
    CDTREE_ERROR_MODEL = 9,
    /// An allocation failed.
    CDTREE_ERROR_OUT_OF_MEMORY = 10,
    /// The progress callback asked to stop.
    CDTREE_ERROR_CANCELLED = 11,
    /// A bug in cdtree. Please report it, with the message.
    CDTREE_ERROR_INTERNAL = 12,
}

/// The message of this thread's last failed call, or "" if none has failed. Never NULL. The next failure on
/// this thread overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.bytes.as_ptr().cast())
}

/// The system's error number (`errno`) behind this thread's last CDTREE_ERROR_IO, or 0 if there was none.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_last_errno() -> libc::c_int {
    LAST_ERROR.with_borrow(|message| message.errno)
}

/// The version of the library that is running, such as "0.1.0". CDTREE_VERSION is that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The core's errors, and those that only a C caller can cause.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0} is NULL")]
    Null(&'static str),
    #[error("{0} is not aligned for its type")]
    Misaligned(&'static str),
    #[error("the tree is not built yet; build or load it first")]
    NotBuilt,
    #[error("internal error: {}", panic_text(.0.as_ref()))]
    Panic(Box<dyn Any + Send>),
    #[error(transparent)]
    Core(#[from] Error),
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    fn status(&self) -> cdtree_status {
        match self {
            Self::Null(_) | Self::Misaligned(_) => CDTREE_ERROR_POINTER,
            Self::NotBuilt => CDTREE_ERROR_NOT_BUILT,
            Self::Panic(_) => CDTREE_ERROR_INTERNAL,
            Self::Core(Error::Parameter(_)) => CDTREE_ERROR_PARAMETER,
            Self::Core(Error::Shape(_)) => CDTREE_ERROR_SHAPE,
            Self::Core(Error::Data(_)) => CDTREE_ERROR_DATA,
            Self::Core(Error::Limit(_)) => CDTREE_ERROR_LIMIT,
            Self::Core(Error::Io { .. }) => CDTREE_ERROR_IO,
            Self::Core(Error::Csv(_)) => CDTREE_ERROR_CSV,
            Self::Core(Error::Model(_)) => CDTREE_ERROR_MODEL,
            Self::Core(Error::OutOfMemory) => CDTREE_ERROR_OUT_OF_MEMORY,
            Self::Core(Error::Cancelled) => CDTREE_ERROR_CANCELLED,
        }
    }

    #[cold]
    fn report(self) -> cdtree_status {
        LAST_ERROR.with_borrow_mut(|message| {
            *message = Message::EMPTY;
            if let Self::Core(Error::Io { source, .. }) = &self {
                #[cfg(not(windows))]
                let errno = source.raw_os_error();
                #[cfg(windows)]
                let errno = super::windows::errno(source);
                message.errno = errno.unwrap_or(0);
            }
            // A message that does not fit is cut short.
            let _ = write!(message, "{self}");
        });
        self.status()
    }
}

fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic with no message")
}

/// Held in place, so that it can report a lack of memory, and has no destructor to keep the library loaded.
struct Message {
    bytes: [u8; 2048],
    len: usize,
    errno: i32,
}

impl Message {
    const EMPTY: Self = Self { bytes: [0; _], len: 0, errno: 0 };
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars().map(|letter| if letter == '\0' { '\u{2400}' } else { letter }) {
            let end = self.len + letter.len_utf8();
            if end >= self.bytes.len() {
                return Err(fmt::Error);
            }
            letter.encode_utf8(&mut self.bytes[self.len..end]);
            self.len = end;
        }
        Ok(())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Message> = const { RefCell::new(Message::EMPTY) };
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of an exported function.
#[inline]
pub(super) fn guard(body: impl FnOnce() -> Outcome) -> cdtree_status {
    static SILENCE: Once = Once::new();
    // The hook cannot be changed by a thread that is panicking.
    if !SILENCE.is_completed() && !thread::panicking() {
        SILENCE.call_once(silence_own_panics);
    }
    let outer = IN_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    IN_CALL.set(outer);
    outcome.unwrap_or_else(|payload| Err(Fault::Panic(payload))).map_or_else(Fault::report, |()| CDTREE_OK)
}

/// A host that links cdtree statically may share the hook with its own Rust code, whose panics still reach it.
fn silence_own_panics() {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    // Kept out of the closure, which then needs no allocation for `dlclose` to leak.
    static HOST_HOOK: OnceLock<Hook> = OnceLock::new();
    HOST_HOOK.get_or_init(panic::take_hook);
    panic::set_hook(Box::new(|info| {
        let ours = IN_CALL.get() || thread::current().name() == Some(THREAD_NAME);
        if let Some(hook) = HOST_HOOK.get().filter(|_| !ours) {
            hook(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::process::Command;

    use super::*;
    use crate::InstructionSet;
    use crate::workers::Workers;

    fn last_error() -> String {
        // SAFETY: the message ends in NUL, and nothing fails on this thread before it is copied.
        unsafe { CStr::from_ptr(cdtree_last_error()) }.to_str().unwrap().into()
    }

    #[test]
    fn a_long_message_is_cut_between_letters() {
        guard(|| Err(Error::Csv(format!("a\0{}", "树".repeat(1000))).into()));
        assert_eq!(last_error(), format!("a\u{2400}{}", "树".repeat(681)));
    }

    #[test]
    #[ignore = "run in a process of its own by the next test"]
    fn panics() {
        assert_eq!(guard(|| panic!("secret one")), CDTREE_ERROR_INTERNAL);
        assert_eq!(last_error(), "internal error: secret one");
        let on_worker =
            || Workers::run(2, InstructionSet::new(), usize::MAX, None, |_| panic!("secret {}", 2));
        assert_eq!(guard(|| Ok(on_worker()?)), CDTREE_ERROR_INTERNAL);
        assert_eq!(last_error(), "internal error: secret 2");
        assert!(panic::catch_unwind(|| panic!("the host's own")).is_err());
    }

    #[test]
    fn a_panic_becomes_a_status_and_prints_nothing() {
        let arguments = ["--ignored", "--nocapture", "--exact", "ffi::status::tests::panics"];
        let child = Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
        let printed = String::from_utf8_lossy(&child.stderr);
        assert!(child.status.success(), "{printed}");
        assert!(printed.contains("the host's own") && !printed.contains("secret"), "{printed}");
    }
}
