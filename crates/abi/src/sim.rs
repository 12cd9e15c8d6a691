//! What code for the simulated GPU tells the runtime.

/// An expression or directive in device code. Constant data.
#[repr(C)]
pub struct Place {
    pub site: *const crate::Site,
    /// As the user wrote it.
    pub text: *const core::ffi::c_char,
}

/// The flags of [`crate::Entry::SimAccess`]. With neither of the first two, only the address is checked.
pub const READ: u32 = 1;
pub const WRITE: u32 = 2;
/// The thread may be waiting for another, which gets a turn.
pub const YIELD: u32 = 4;
