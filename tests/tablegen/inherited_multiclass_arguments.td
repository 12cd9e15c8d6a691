// An inherited multiclass gets the int 0 where its default is the bit 0, so there are two anonymous defs.
class Flag<bit on> { bit On = on; }
multiclass Base<bit on = 0> { def _x { Flag F = Flag<on>; } }
multiclass Given : Base<0>;
defm A : Base;
defm B : Given;
