package Blame {
    private import HAMR::*;

    // It runs before all its producers, and raises `alarm` for any value that the contracts forbid.
    part def Sink :> Thread {
        attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
        attribute :>> Period = 400 [ms];
        port ping : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 4; }
        port note : EventDataPort { in :>> type : Base_Types::Integer_32; }
        port level : DataPort { in :>> type : Base_Types::Integer_32; }
        port tally : DataPort { in :>> type : Base_Types::Integer_32; }
        port burst : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 4; }
        port limit : DataPort { in :>> type : Base_Types::Integer_32; }
        port alarm : DataPort { out :>> type : Base_Types::Integer_32; }
        language "GUMBO" /*{
            compute
                assume smallBurst: HasEvent(burst) implies burst < 10 [i32];
                assume anyPing: HasEvent(ping) implies (ping < 10 [i32] or ping >= 10 [i32]);
                assume both: tally < 3 [i32] and limit >= 0 [i32];
                guarantee quiet: alarm == 0 [i32];
        }*/
    }

    part def SinkProcess :> Process {
        attribute :>> Domain = 2;
        part t : Sink;
        port ping : EventDataPort { in :>> type : Base_Types::Integer_32; }
        connection pingLink : PortConnection connect ping to t.ping;
        port note : EventDataPort { in :>> type : Base_Types::Integer_32; }
        connection noteLink : PortConnection connect note to t.note;
        port level : DataPort { in :>> type : Base_Types::Integer_32; }
        connection levelLink : PortConnection connect level to t.level;
        port tally : DataPort { in :>> type : Base_Types::Integer_32; }
        connection tallyLink : PortConnection connect tally to t.tally;
        port alarm : DataPort { out :>> type : Base_Types::Integer_32; }
        connection alarmLink : PortConnection connect t.alarm to alarm;
    }

    // It is driven, in bursts.
    part def Source :> Thread {
        attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
        attribute :>> Period = 400 [ms];
        port ping : EventDataPort { out :>> type : Base_Types::Integer_32; }
        language "GUMBO" /*{
            compute
                guarantee smallPing: HasEvent(ping) implies ping < 10 [i32];
        }*/
    }

    part def SourceProcess :> Process {
        attribute :>> Domain = 3;
        part t : Source;
        port ping : EventDataPort { out :>> type : Base_Types::Integer_32; }
        connection pingLink : PortConnection connect t.ping to ping;
    }

    // A stand-in, whose compute guarantees read its input.
    part def Guest :> Thread {
        attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
        attribute :>> Period = 400 [ms];
        port alarm : DataPort { in :>> type : Base_Types::Integer_32; }
        port note : EventDataPort { out :>> type : Base_Types::Integer_32; }
        port level : DataPort { out :>> type : Base_Types::Integer_32; }
        language "GUMBO" /*{
            initialize
                guarantee starts: level == -1 [i32];
            compute
                guarantee smallNote: HasEvent(note) implies (note < 10 [i32] and alarm == 0 [i32]);
                guarantee low: level < alarm;
        }*/
    }

    part def GuestProcess :> Process {
        attribute :>> Domain = 4;
        part t : Guest;
        port alarm : DataPort { in :>> type : Base_Types::Integer_32; }
        connection alarmLink : PortConnection connect alarm to t.alarm;
        port note : EventDataPort { out :>> type : Base_Types::Integer_32; }
        connection noteLink : PortConnection connect t.note to note;
        port level : DataPort { out :>> type : Base_Types::Integer_32; }
        connection levelLink : PortConnection connect t.level to level;
    }

    // It is not driven.
    part def Counter :> Thread {
        attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
        attribute :>> Period = 400 [ms];
        port alarm : DataPort { in :>> type : Base_Types::Integer_32; }
        port tally : DataPort { out :>> type : Base_Types::Integer_32; }
        language "GUMBO" /*{
            compute
                guarantee natural: tally >= 0 [i32];
        }*/
    }

    part def CounterProcess :> Process {
        attribute :>> Domain = 5;
        part t : Counter;
        port alarm : DataPort { in :>> type : Base_Types::Integer_32; }
        connection alarmLink : PortConnection connect alarm to t.alarm;
        port tally : DataPort { out :>> type : Base_Types::Integer_32; }
        connection tallyLink : PortConnection connect t.tally to tally;
    }

    part def Cpu :> Processor {
        attribute :>> Frame_Period = 400 [ms];
        attribute :>> Clock_Period = 1 [ms];
    }

    part def Whole :> System {
        part cpu : Cpu;
        part sink : SinkProcess;
        allocation sinkBinding : Deployment_Properties::Actual_Processor_Binding allocate sink to cpu;
        part source : SourceProcess;
        allocation sourceBinding : Deployment_Properties::Actual_Processor_Binding allocate source to cpu;
        part guest : GuestProcess;
        allocation guestBinding : Deployment_Properties::Actual_Processor_Binding allocate guest to cpu;
        part counter : CounterProcess;
        allocation counterBinding : Deployment_Properties::Actual_Processor_Binding allocate counter to cpu;
        connection c0 : PortConnection connect source.ping to sink.ping;
        connection c1 : PortConnection connect guest.note to sink.note;
        connection c2 : PortConnection connect guest.level to sink.level;
        connection c3 : PortConnection connect counter.tally to sink.tally;
        connection c4 : PortConnection connect sink.alarm to guest.alarm;
        connection c5 : PortConnection connect sink.alarm to counter.alarm;
    }
}
