// A source that passes on whatever a test feeds it, two consumers, and a thread outside every schema.
package Relay {
  private import HAMR::*;

  part def CThread :> Thread {
    attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
    attribute :>> Period = 1000 [ms];
  }

  part def RustThread :> CThread {
    attribute :>> Implementation_Language = Implementation_Languages::Rust;
  }

  part def Source :> RustThread {
    port feed : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port dial : DataPort { in :>> type : Base_Types::Integer_32; }
    in port ack : EventPort;
    port parcel : EventDataPort { out :>> type : Base_Types::Integer_32; }
    port level : DataPort { out :>> type : Base_Types::Integer_32; }
    out port hello : EventPort;

    language "GUMBO" /*{
      state
        frames: Base_Types::Integer_32;
        acks: Base_Types::Integer_32;

      integration
        guarantee levelIsLow: level < 100 [i32];

      compute
        guarantee inventsNothing: (not HasEvent(feed)) implies NoSend(parcel);
    }*/
  }

  part def Left :> RustThread {
    port parcel : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port level : DataPort { in :>> type : Base_Types::Integer_32; }
    out port ack : EventPort;

    language "GUMBO" /*{
      state
        total: Base_Types::Integer_32;

      integration
        assume parcelIsPositive: parcel > 0 [i32];

      initialize
        guarantee startsAtZero: total == 0 [i32];

      compute
        assume totalIsNatural: total >= 0 [i32];
        guarantee adds: HasEvent(parcel) implies total == In(total) + parcel;
    }*/
  }

  part def Right :> CThread {
    port parcel : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port level : DataPort { in :>> type : Base_Types::Integer_32; }
    port echo : EventDataPort { out :>> type : Base_Types::Integer_32; }

    language "GUMBO" /*{
      state
        hidden: Base_Types::Integer_32;

      compute
        guarantee echoes: HasEvent(parcel) implies (MustSend(echo) and echo == parcel + level);
        guarantee neverExposed: hidden == 1 [i32];
    }*/
  }

  part def Clock :> CThread {
    out port tick : EventPort;
  }

  part def SourceProcess :> Process {
    attribute :>> Domain = 2;
    part source : Source;
    in port ack : EventPort;
    port parcel : EventDataPort { out :>> type : Base_Types::Integer_32; }
    port level : DataPort { out :>> type : Base_Types::Integer_32; }
    connection ackIn : PortConnection connect ack to source.ack;
    connection parcelOut : PortConnection connect source.parcel to parcel;
    connection levelOut : PortConnection connect source.level to level;
  }

  part def LeftProcess :> Process {
    attribute :>> Domain = 3;
    part left : Left;
    port parcel : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port level : DataPort { in :>> type : Base_Types::Integer_32; }
    out port ack : EventPort;
    connection parcelIn : PortConnection connect parcel to left.parcel;
    connection levelIn : PortConnection connect level to left.level;
    connection ackOut : PortConnection connect left.ack to ack;
  }

  part def RightProcess :> Process {
    attribute :>> Domain = 4;
    part right : Right;
    port parcel : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port level : DataPort { in :>> type : Base_Types::Integer_32; }
    connection parcelIn : PortConnection connect parcel to right.parcel;
    connection levelIn : PortConnection connect level to right.level;
  }

  part def ClockProcess :> Process {
    attribute :>> Domain = 5;
    part clock : Clock;
  }

  part def Cpu :> Processor {
    attribute :>> Frame_Period = 1000 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  part def Whole :> System {
    part a : SourceProcess;
    part b : LeftProcess;
    part c : RightProcess;
    part d : ClockProcess;
    part cpu : Cpu;

    connection parcelsLeft : PortConnection connect a.parcel to b.parcel;
    connection parcelsRight : PortConnection connect a.parcel to c.parcel;
    connection levelsLeft : PortConnection connect a.level to b.level;
    connection levelsRight : PortConnection connect a.level to c.level;
    connection feedback : PortConnection connect b.ack to a.ack;

    allocation aOnCpu : Deployment_Properties::Actual_Processor_Binding allocate a to cpu;
    allocation bOnCpu : Deployment_Properties::Actual_Processor_Binding allocate b to cpu;
    allocation cOnCpu : Deployment_Properties::Actual_Processor_Binding allocate c to cpu;
    allocation dOnCpu : Deployment_Properties::Actual_Processor_Binding allocate d to cpu;

    // Most properties are probes. Each forbids one number, so its violations show exactly where
    // its alias had that value.
    language "GUMBO" /*{
      composition probes {
        components
          source = a.source;
          left = b.left;
          right = c.right;

        ports
          fed = source.feed;
          hello = source.hello;
          sent = source.parcel;
          received = left.parcel;
          published = source.level;
          latched = left.level;

        state
          frames = source.frames;
          total = left.total;

        schema { source; split { sequence { left }, sequence { right } }; label joined }

        property Greeted {
          at START: (frames == 0 [i32]) == HasEvent(hello);
        }

        property Sent {
          at START: HasEvent(sent) implies sent != 71 [i32];
          after source: HasEvent(sent) implies sent != 71 [i32];
          before left: HasEvent(sent) implies sent != 71 [i32];
          after left: HasEvent(sent) implies sent != 71 [i32];
          after right: HasEvent(sent) implies sent != 71 [i32];
          at joined: HasEvent(sent) implies sent != 71 [i32];
          at END: HasEvent(sent) implies sent != 71 [i32];
        }

        property Received {
          at START: HasEvent(received) implies received != 71 [i32];
          before left: HasEvent(received) implies received != 71 [i32];
          after left: HasEvent(received) implies received != 71 [i32];
          at END: HasEvent(received) implies received != 71 [i32];
        }

        property Fed {
          at START: HasEvent(fed) implies fed != 72 [i32];
          after source: HasEvent(fed) implies fed != 72 [i32];
          at END: HasEvent(fed) implies fed != 72 [i32];
        }

        property Published {
          at START: published != 73 [i32];
          after left: published != 73 [i32];
        }

        property Latched {
          at START: latched != 73 [i32];
          after source: latched != 73 [i32];
          after left: latched != 73 [i32];
        }

        property Total {
          after source: total != 74 [i32];
          after left: total != 74 [i32];
        }
      }

      composition pair {
        components
          left = b.left;
          right = c.right;

        state
          total = left.total;

        schema { left; right }

        property Sum {
          at START: total != 75 [i32];
          after right: total != 75 [i32];
        }
      }
    }*/
  }
}
