// Encodings: bit ranges, operands that stay unset, and the order in which lets apply.
class Inst<bits<4> opcode> {
  field bits<16> Encoding;
  bits<3> Rd;
  bit Wide = false;
  bits<2> Low = opcode{1...0};
  bits<6> Joined = { Low, 0b10, Wide, 1 };
  int Size = 2;
  let Encoding{15-12} = opcode;
  let Encoding{0...2} = Rd;
  let Encoding{7} = Wide;
}
def Plain : Inst<0xA>;
let Wide = true, Encoding<9...8> = 0b01 in {
  def Wide1 : Inst<-1>;
  let Size = 4 in def Wide2 : Inst<3> { let Rd = 5; let Wide = false; }
}
multiclass Pair<bits<4> opcode> { def 8bit : Inst<opcode>; let Size = 8 in def 64bit : Inst<!add(opcode, 1)>; }
class Marked { bit Mark = 1; }
let Wide = 1 in defm Move : Pair<6>, Marked;
foreach i = {0, 3-2} in def : Inst<i>;
class Link { Link Next = ?; }
def Ring : Link { let Next = Ring; }
class Base; class Left : Base; class Right : Base;
def Diamond : Left, Right;
