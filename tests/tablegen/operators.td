// Every operator, once pending in a class and once folded in a def.
class Node; def op : Node; def other : Node; def leaf { int Weight = 3; }
class Numbers<int a, int b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b), !div(a, b), !logtwo(a)];
  list<int> Logic = [!and(a, b), !or(a, b), !xor(a, b), !not(a), !shl(a, b), !sra(-64, b), !srl(-1, a)];
  list<bit> Order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string Sign = !cond(!lt(a, 0): "minus", !eq(a, 0): "zero", true: "plus");
  list<list<int>> Ranges = [!range(b), !range(b, 5), !range(a, b, -20), !range([7, 8])];
}
def N : Numbers<60, 3>;
class Strings<string s> {
  list<string> Results = [!toupper(s), !tolower(s), !substr(s, 1), !substr(s, 1, 2), !subst("b", "--", s),
                          !strconcat(s, "/", s), !interleave([1, 2], s), !repr([s]), s # 4 # op, "a" "b"];
  list<int> Numbers = [!find(s, "c"), !find(s, "b", 2), !size(s), !empty(s), !match(s, "^A[[:lower:]]+$")];
  code Body = [{ return 0; }] # s;
}
def S : Strings<"Abcd">;
class Lists<list<int> xs, int i> {
  list<int> Items = [!head(xs), xs[i], !size(xs), !foldl(0, xs, sum, x, !add(sum, x))];
  list<list<int>> Parts = [!tail(xs), xs[i,], xs[2...0], xs[0, 1-2, [i, i]], !listremove(xs, [5]),
                           !listsplat(i, 2), !listflatten([xs, xs]), xs # [i], !filter(x, xs, !gt(x, 4))];
}
def L : Lists<[4, 5, 6], 1>;
class Dags<dag d> {
  list<dag> Built = [!con(d, (op 9:$z)), !dag(op, [1, 2], ["a", ?]), !dag(op, ?, ["a"]), !setdagop(d, other),
                     !setdagopname(d, "n"), !setdagarg(d, "x", 7), !setdagname(d, 1, "w"),
                     !foreach(x, d, !subst(op, other, x))];
  Node Operator = !getdagop<Node>(d);
  list<string> Names = [!getdagopname(d), !getdagname(d, 0)];
  Node Argument = !getdagarg<Node>(d, "x");
}
def D : Dags<(op:$top op:$x, (op leaf), other:$y)>;
class Queries<string name, Node n> {
  list<int> Answers = [!exists<Node>(name), !exists<Node>("nothing"), !isa<Node>(n), !isa<Dags>(n), !initialized(n)];
  Node Found = !cast<Node>(name);
  list<Node> All = !instances<Node>();
  int Weight = !if(!eq(n, op), leaf.Weight, 0);
}
def Q : Queries<"other", op>;
