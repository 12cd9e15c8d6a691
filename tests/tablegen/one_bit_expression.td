// In a bits literal, an expression of one bit is cast and a variable is indexed.
class C<bit even, bits<2> code_, bits<1> flag> { bits<3> B = {flag, code_{1}, !if(even, 0, code_{0})}; }
def A : C<0, 1, 1>;
