// Every kind of value and of place. values.json is equal to what llvm-tblgen-22 writes for it.
class Sized<int n> { int Size = n; }
class Unused;
def op;
def A10 : Sized<1> {
  field bits<2> Operand;
  bits<3> Encoding = {Operand{1}, ?, 1};
  bit Open;
  bits<1> Alias = Open;
  code Text = [{"é"
	}];
  dag Pattern = (op:$root 1:$a, $b, [1],
                 Sized<3>);
  field int Next = !add(Operand, 1);
}
def A9 : Sized<2>;
multiclass Inner<int n> {
  def _plain;
  foreach i = !range(n) in def _#i;
}
multiclass Outer { defm _in : Inner<1>; }
defm X : Outer;
def
  : Sized<4>;
