// A source feeds two parallel branches. Each test breaks it in one place.
package Pipeline {
  private import HAMR::*;

  part def Source :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port n : DataPort { out :>> type : Base_Types::Integer_32; }
    port note : EventDataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      state
        count: Base_Types::Integer_32;
      integration
        guarantee small: 0 [i32] <= n and n <= 10 [i32];
      initialize
        guarantee fresh: count == 0 [i32];
      compute
        guarantee counts: count == n;
    }*/
  }

  part def Left :> Thread {
    attribute :>> Dispatch_Protocol = Periodic; // left
    port n : DataPort { in :>> type : Base_Types::Integer_32; }
    port note : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port l : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      compute
        assume modest: n <= 100 [i32];
        guarantee adds: l == n + 1 [i32];
    }*/
  }

  part def Right :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port n : DataPort { in :>> type : Base_Types::Integer_32; }
    port spare : DataPort { in :>> type : Base_Types::Integer_32; }
    port r : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      integration
        assume natural: 0 [i32] <= n;
      compute
        guarantee copies: r == n;
    }*/
  }

  part def SourceProcess :> Process {
    attribute :>> Domain = 2;
    part t : Source;
    port n : DataPort { out :>> type : Base_Types::Integer_32; }
    port note : EventDataPort { out :>> type : Base_Types::Integer_32; }
    connection c1 : PortConnection connect t.n to n;
    connection c2 : PortConnection connect t.note to note;
  }

  part def LeftProcess :> Process {
    attribute :>> Domain = 3;
    part t : Left;
    port n : DataPort { in :>> type : Base_Types::Integer_32; }
    port note : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port l : DataPort { out :>> type : Base_Types::Integer_32; }
    connection c1 : PortConnection connect n to t.n;
    connection c2 : PortConnection connect note to t.note;
    connection c3 : PortConnection connect t.l to l;
  }

  part def RightProcess :> Process {
    attribute :>> Domain = 4;
    part t : Right;
    port n : DataPort { in :>> type : Base_Types::Integer_32; }
    port spare : DataPort { in :>> type : Base_Types::Integer_32; }
    connection c1 : PortConnection connect n to t.n;
    connection c2 : PortConnection connect spare to t.spare;
  }

  part def Cpu :> Processor { attribute :>> Frame_Period = 1 [s]; }

  part def Top :> System {
    part cpu : Cpu;
    part a : SourceProcess;
    part b : LeftProcess;
    part c : RightProcess;
    connection c1 : PortConnection connect a.n to b.n;
    connection c2 : PortConnection connect a.n to c.n;
    connection c3 : PortConnection connect a.note to b.note;

    language "GUMBO" /*{
      composition nominal {
        components
          source = a.t;
          left = b.t;
          right = c.t;
        ports
          n = source.n;
          note = source.note;
          l = left.l;
          r = right.r;
        state
          count = source.count;
        schema {
          source;
          split { sequence { left }, sequence { right } };
          label joined
        }
        property Ordered {
          after source: n <= 10 [i32];
          before left: n <= 10 [i32];
          after left: l > n;
          after right: r == n;
          at joined: l > r;
        }
        property Counted {
          at START: count >= 0 [i32];
          after source: count >= 0 [i32];
          before right: count >= 0 [i32];
          after right: count >= 0 [i32];
          at joined: count >= 0 [i32];
          at END: count >= 0 [i32];
        }
      }
    }*/
  }
}
