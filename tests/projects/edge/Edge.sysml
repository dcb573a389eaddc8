// Every kind of driven port, under every kind of clause that limits it.
package Edge {
  private import HAMR::*;

  part def Packet :> Array {
    part :>> Base_Type : Base_Types::Unsigned_8;
    attribute :>> Dimensions = 200;
  }

  part def Reading :> Struct {
    part isValid : Base_Types::Boolean;
    part level : Base_Types::Float_32;
    language "GUMBO" /*{ invariants inv positive: level >= 0.0; }*/
  }

  abstract part def Task :> Thread { attribute :>> Dispatch_Protocol = Periodic; }

  part def Source :> Task {
    port low : DataPort { out :>> type : Base_Types::Integer_32; }
    port high : DataPort { out :>> type : Base_Types::Integer_32; }
    out port tick : EventPort;
    language "GUMBO" /*{
      integration guarantee capped: high <= 1000;
      compute guarantee ordered: low <= high;
    }*/
  }

  part def Guest :> Task {
    port key : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{ integration guarantee small: key <= 77; }*/
  }

  part def Sink :> Task {
    port low : DataPort { in :>> type : Base_Types::Integer_32; }
    port high : DataPort { in :>> type : Base_Types::Integer_32; }
    in port tick : EventPort;
    port key : DataPort { in :>> type : Base_Types::Integer_32; }
    port reading : DataPort { in :>> type : Reading; }
    port packets : EventDataPort { in :>> type : Packet; attribute :>> Queue_Size = 2; }
    port code : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      integration assume large: key >= 5;
      compute
        assume apart: low != key;
        guarantee idle: key > 77 implies code == 1;
    }*/
  }

  part def Last :> Task {
    port code : DataPort { in :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{ compute assume quiet: code == 0; }*/
  }

  part def Top :> System {
    part cpu : Processor;
    part source : Process { attribute :>> Domain = 2; part t : Source; }
    part guest : Process { attribute :>> Domain = 3; part t : Guest; }
    part sink : Process { attribute :>> Domain = 4; part t : Sink; }
    part last : Process { attribute :>> Domain = 5; part t : Last; }
    connect source.t.low to sink.t.low;
    connect source.t.high to sink.t.high;
    connect source.t.tick to sink.t.tick;
    connect guest.t.key to sink.t.key;
    connect sink.t.code to last.t.code;

    language "GUMBO" /*{
      composition flow {
        components source = source.t; sink = sink.t;
        ports sent = source.tick; received = sink.tick;
        schema { source; sink }
        property Delivered { after sink: HasEvent(sent) == HasEvent(received); }
      }
    }*/
  }
}
