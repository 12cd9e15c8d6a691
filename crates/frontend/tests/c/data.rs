//! Initialisers and constant evaluation, down to the bytes.

use ast::{Address, Definition, StaticData, Storage};

use crate::{Compiled, accept};

/// The initial value of the variable `x`, padded to its size.
pub(crate) fn data_of(compiled: &Compiled) -> StaticData {
    let x = compiled
        .unit
        .variables
        .values()
        .find(|variable| variable.name == compiled.names.lookup("x"))
        .unwrap();
    let Storage::Static(storage) = &x.storage else { panic!("x is not static") };
    let Definition::Data(data) = &storage.definition else { panic!("x has no initializer") };
    let mut data = data.clone();
    let size = compiled.unit.types.size_of(x.ty).unwrap() as usize;
    data.bytes.resize(size.max(data.bytes.len()), 0);
    data
}

#[track_caller]
fn check(text: &str, bytes: &[u8]) {
    assert_eq!(data_of(&accept(text)).bytes, bytes);
}

#[test]
fn braces_may_be_left_out() {
    check("struct { char a[2], b; } x[] = {1, 2, 3, {4}, \"c\", 5};", &[1, 2, 3, 4, 0, 0, b'c', 0, 5]);
    check("char x[][2] = {[1][1] = 1, 2, [0] = 3};", &[3, 0, 0, 1, 2, 0]);
    check("struct { union { char a, b; }; char c; } x = {.b = 1, 2};", &[1, 2]);
    check("char x[] = {\"ab\"};", b"ab\0");
}

#[test]
fn a_later_initializer_overrides() {
    check("char x[2][2] = {{1, 2}, {3, 4}, [0] = {5}, [1][0] = 0};", &[5, 0, 0, 4]);
    check("union { short a; char b[2]; } x = {.a = -1, .b[1] = 7};", &[0, 7]);
    check("struct { char s[3]; } x = {.s = \"abc\", .s = \"d\"};", b"d\0\0");
    check("void *x[] = {x, [0] = 0};", &[0; 8]);
}

#[test]
fn ranges_repeat() {
    check("char x[] = {[1 ... 3] = 7, 8};", &[0, 7, 7, 7, 8]);
    check("struct { char a, b; } x[3] = {[0 ... 1].a = 1, 2};", &[1, 0, 1, 2, 0, 0]);
    check("char x[2][3] = {[0 ... 1][1 ... 2] = 4};", &[0, 4, 4, 0, 4, 4]);
}

#[test]
fn bit_fields_and_flexible_members() {
    check("struct { char a : 3, : 2, b : 3; short c : 9; } x = {-1, 2, 256};", &[0x47, 0, 0, 1]);
    check("struct { char n, tail[]; } x = {1, {2, 0}};", &[1, 2, 0]);
}

#[test]
fn floating_constants_round_as_at_run_time() {
    check("double x = 0.1 + 0.2f;", &(0.1 + f64::from(0.2f32)).to_le_bytes());
    check("long double x = -0x1.8p1L;", &[0, 0, 0, 0, 0, 0, 0, 0xc0, 0, 0xc0, 0, 0, 0, 0, 0, 0]);
    check(
        "_Complex float x = (3 + 4.0i) / (1 + 2.0i) * 5;",
        &[11f32.to_le_bytes(), (-2f32).to_le_bytes()].concat(),
    );
    // 2048 + 1 is a tie in half precision, so each rounding step would lose the 1.
    check("_Float16 x = 2048.0f16 + 1.0f16 + 1.0f16;", &[0x01, 0x68]);
    check("_Float16 x = (_Float16)(2048.0f16 + 1.0f16) + 1.0f16;", &[0x00, 0x68]);
}

#[test]
fn constant_objects_can_be_read() {
    check(
        "const struct p { char a, b; } k = {1, 2}; struct p x[] = {k, (struct p){k.b, \"xy\"[1]}};",
        &[1, 2, 2, b'y'],
    );
}

#[test]
fn addresses_become_relocations() {
    let text = "struct { int a, b[4]; } s; int f(void);
        void *x[] = {[3] = \"ab\" + 1, [0] = &s.b[3] - 1, f, (void *)(&s.b[2] - s.b)};";
    let data = data_of(&accept(text));
    let relocations: Vec<_> = data.relocations.iter().map(|it| (it.offset, it.target, it.addend)).collect();
    assert!(matches!(
        relocations[..],
        [(0, Address::Variable(_), 12), (8, Address::Function(_), 0), (24, Address::String(_), 1)]
    ));
    assert_eq!(data.bytes[16], 2);
}
