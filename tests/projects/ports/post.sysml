// A C source sends whatever a test orders to a Rust reader and a C reader.
package Post {
  private import HAMR::*;

  enum def Class { enum First; enum Second; }

  part def Stamp :> Struct {
    part price : Base_Types::Unsigned_8;
    part class : Class;
    part franked : Base_Types::Boolean;
  }
  part def Stamps :> Array {
    part :>> Base_Type : Stamp;
    attribute :>> Dimensions = 2;
  }
  part def Letter :> Struct {
    part stamps : Stamps;
    part address : Base_Types::String;
  }
  part def Weight :> Struct {
    part grams : Base_Types::Integer_32;
    language "GUMBO" /*{ invariants inv light: grams <= 100; }*/
  }

  part def Source :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port order : DataPort { in :>> type : Base_Types::Integer_32; }
    port letter : EventDataPort { out :>> type : Letter; }
    port notice : DataPort { out :>> type : Letter; }
    port bulk : EventDataPort { out :>> type : Base_Types::Integer_32; }
    port single : EventDataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      compute
        guarantee smallBulk: HasEvent(bulk) implies bulk <= 10;
        guarantee lastIsOrder: HasEvent(bulk) implies bulk == order;
        guarantee smallSingle: HasEvent(single) implies single <= 10;
    }*/
  }

  part def Reader :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port letter : EventDataPort { in :>> type : Letter; }
    port notice : DataPort { in :>> type : Letter; }
    // The letter's price or 0, the notice's price, and the two counts of invalid values.
    port seen : DataPort { out :>> type : Base_Types::Integer_32; }
  }

  part def Crab :> Reader {
    attribute :>> Implementation_Language = Rust;
    port single : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port weight : DataPort { in :>> type : Weight; }
    language "GUMBO" /*{
      compute
        guarantee priced: HasEvent(letter) or seen < 1000;
        guarantee unlucky: HasEvent(single) implies single != 7;
    }*/
  }

  part def Sea :> Reader {
    port bulk : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 3; }
    language "GUMBO" /*{ compute assume natural: HasEvent(bulk) implies bulk >= 0; }*/
  }

  part def Office :> System {
    part cpu : Processor;
    part a : Process { attribute :>> Domain = 2; part source : Source; }
    part b : Process { attribute :>> Domain = 3; part crab : Crab; }
    part c : Process { attribute :>> Domain = 4; part sea : Sea; }
    connect a.source.letter to b.crab.letter;
    connect a.source.letter to c.sea.letter;
    connect a.source.notice to b.crab.notice;
    connect a.source.notice to c.sea.notice;
    connect a.source.single to b.crab.single;
    connect a.source.bulk to c.sea.bulk;
    language "GUMBO" /*{
      composition round {
        components source = a.source; crab = b.crab; sea = c.sea;
        ports order = source.order; sent = source.single; got = crab.single;
        schema { source; crab; sea }
        property Sane { after crab: order != 13 or HasEvent(got); }
        property Same { after crab: HasEvent(got) implies HasEvent(sent); }
      }
    }*/
  }
}
