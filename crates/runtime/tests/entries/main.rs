//! Calls the entry points as compiled code does, with teams both smaller and larger than the machine.
#![allow(unsafe_code)]

mod compiled;
mod headers;
mod loops;
mod tasks;
mod teams;

const SIZES: [u32; 6] = [1, 2, 3, 7, 20, 2];
