// Large packets on several lanes, and a clause that only a port two threads upstream can exercise.
package Header {
  private import HAMR::*;

  part def Packet :> Array {
    part :>> Base_Type : Base_Types::Unsigned_8;
    attribute :>> Dimensions = 1024;
  }

  abstract part def Task :> Thread { attribute :>> Dispatch_Protocol = Periodic; }

  part def Panel :> Task {
    port echo : DataPort { in :>> type : Base_Types::Integer_32; }
    port dial : DataPort { out :>> type : Base_Types::Integer_32; }
    port lamp : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{ compute guarantee ordered: lamp <= dial; }*/
  }

  part def Relay :> Task {
    port dial : DataPort { in :>> type : Base_Types::Integer_32; }
    port level : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{ compute guarantee copied: level == dial; }*/
  }

  part def Sieve :> Task {
    attribute :>> Implementation_Language = Implementation_Languages::Rust;
    port level : DataPort { in :>> type : Base_Types::Integer_32; }
    port lamp : DataPort { in :>> type : Base_Types::Integer_32; }
    port north : EventDataPort { in :>> type : Packet; }
    port east : EventDataPort { in :>> type : Packet; }
    port south : EventDataPort { in :>> type : Packet; }
    port west : EventDataPort { in :>> type : Packet; }
    language "GUMBO" /*{
      compute guarantee dim: (level == 700 or level == 900) implies lamp <= 900;
    }*/
  }

  part def Top :> System {
    part cpu : Processor;
    part panel : Process { attribute :>> Domain = 2; part t : Panel; }
    part relay : Process { attribute :>> Domain = 3; part t : Relay; }
    part sieve : Process { attribute :>> Domain = 4; part t : Sieve; }
    connect panel.t.dial to relay.t.dial;
    connect panel.t.lamp to sieve.t.lamp;
    connect relay.t.level to sieve.t.level;
    connect relay.t.level to panel.t.echo;
  }
}
