// A C feeder sends as many grains as a test orders, to a Rust counter and to a sporadic C sieve.
package Mill {
  private import HAMR::*;

  part def Sack :> Struct {
    part open : Base_Types::Boolean;
    part grains : Base_Types::Integer_64;
  }

  part def Feeder :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port order : DataPort { in :>> type : Base_Types::Integer_32; }
    port grain : EventDataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      compute guarantee feeds: (0 < order and order < 10) implies MustSend(grain, order);
    }*/
  }

  part def Counter :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    attribute :>> Implementation_Language = Rust;
    port grain : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port limit : DataPort { in :>> type : Base_Types::Integer_32; }
    port sum : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      state
        total : Base_Types::Integer_32;
        sack : Sack;
      initialize guarantee empty: total == 0;
      compute
        assume fits: 0 <= total and total <= 1000;
        guarantee counts: total == (if (HasEvent(grain) and In(total) < 1000) ? In(total) + 1 else In(total));
        guarantee tells: sum == total;
    }*/
  }

  part def Sieve :> Thread {
    attribute :>> Dispatch_Protocol = Sporadic;
    port grain : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 3; }
    port passed : EventDataPort { out :>> type : Base_Types::Integer_32; }
  }

  part def Site :> System {
    part cpu : Processor;
    part a : Process { attribute :>> Domain = 2; part feeder : Feeder; }
    part b : Process { attribute :>> Domain = 3; part counter : Counter; }
    part c : Process { attribute :>> Domain = 4; part sieve : Sieve; }
    connect a.feeder.grain to b.counter.grain;
    connect a.feeder.grain to c.sieve.grain;
  }
}
