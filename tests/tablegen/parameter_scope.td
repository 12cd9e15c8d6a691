// In its own default, a parameter's name still means the def.
class Op;
def add : Op;
class Use<Op add = add, Op other = add> { list<Op> Ops = [add, other]; }
def A : Use;
