// What the page gets from dsctl, and the part of Chart.js that it uses. Only tsc reads this.

type Value = number | string | boolean | string[] | null;
type Series = (number | null)[];

interface Signal { name: string; unit: string }
interface Parameter {
    name: string; short: string | null; unit: string; live: boolean;
    min: number | null; max: number | null; choices: string[]; allowed: string; help: string;
}
interface Catalog { parameters: Parameter[]; signals: Signal[] }
interface Percentiles { p50: number; p99: number; max: number }
interface Status {
    state: string; phase: string; holding: boolean; tick: number; rate: number;
    test_tick: number | null; fault: { reason: string; tick: number } | null;
    file: string; backend: string; card: string; warnings: string[];
    realtime: { fifo: boolean; priority: number; preempt_rt: boolean };
    timing: { late_ticks: number; wakeup_ns: Percentiles; compute_ns: Percentiles };
    limited_ticks: number; saturated_ticks: number;
    log: { active: boolean; path: string | null; rows: number; dropped: number; error: string | null };
    claim: { user: string; note: string | null } | null;
    lease: { label: string; holder: string; lapsed: boolean } | null;
}
interface Change { name: string; old: Value; value: Value; unit: string }
interface RigEvent {
    event: string; tick: number; time: number; by: string | null;
    changes?: Change[]; text?: string; reason?: string; state?: string; file?: string;
    path?: string; note?: string; label?: string; amplitude?: number; unit?: string;
}
interface Guard { verdict: string; message: string | null; refused: boolean }
interface Answer {
    result?: { changes?: Change[]; warnings?: string[]; guard?: Guard; path?: string; rows?: number };
    error?: { message: string; code?: number; data?: { guard?: Guard } };
}

interface News {
    version: number; connection: number; clock: number; read_only: boolean; problem: string | null;
    events: RigEvent[]; status?: Status; catalog?: Catalog; values?: Record<string, Value>;
}
interface Spectrum { frequencies: number[]; densities: Series; resolution: number }
interface Plots {
    epoch: number; from: number; to: number; traces: Record<string, Record<string, Series>>;
    path: Record<string, Series> | null; spectrum?: Spectrum | null;
}
interface Frame { news?: News; plots?: Plots | null; error?: { message: string } }

interface OutlinePoint { x: number; y: number; kind: string; type: string | null }
interface StabilityChart {
    x: [number, number]; y: [number, number]; stable: OutlinePoint[][]; unknown: OutlinePoint[][];
    refusal: string; measured: boolean; error?: { message: string };
}

// All that the page knows of the rig.
interface Rig {
    live: boolean; readOnly: boolean; connection: number; status: Status; catalog: Catalog;
    values: Record<string, Value>; events: RigEvent[];
}
// What the user has chosen to see of one test.
interface View {
    traces: string[]; shared: boolean; window: number; spectrum: string; path: [string, string];
    axes: [string, string]; ranges: [string, string];
}
interface Axis { min: number; max: number; unit: string; log?: boolean; hidden?: boolean }

interface ChartScale {
    width: number;
    getPixelForValue(value: number): number;
    getValueForPixel(pixel: number): number;
}
declare class Chart {
    constructor(canvas: HTMLCanvasElement, configuration: object);
    ctx: CanvasRenderingContext2D;
    chartArea: { left: number; right: number; top: number; bottom: number };
    scales: Record<string, ChartScale>;
    options: { scales: object };
    update(mode: string): void;
    draw(): void;
    destroy(): void;
}
