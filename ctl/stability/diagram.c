#include "ctl/stability/diagram.h"

#include "base/text.h"
#include "ctl/plot/gnuplot.h"
#include "ctl/plot/layout.h"
#include "ctl/plot/stamp.h"

/* In points. */
#define HEIGHT 290.0
#define BOTTOM 32.0
#define TOP (HEIGHT - 10)
#define TITLE_ROOM 14.0
#define KEY_ROOM 104.0
#define RIGHT (DS_LAYOUT_WIDTH - KEY_ROOM - 32)

#define SHADE "behind fillcolor '#fdf0d5' fillstyle solid noborder"

static const char *const colours[DS_DIAGRAM_MAX_CURVES] = {"#0072b2", "#d55e00", "#009e73",
                                                           "#cc79a7", "#56b4e9", "#e69f00"};

static const char *const strokes[] = {
    [DS_ORBIT_UNKNOWN] = "linewidth 1 dashtype (1,5)",
    [DS_ORBIT_STABLE] = "linewidth 1.2 dashtype solid",
    [DS_ORBIT_UNSTABLE] = "linewidth 1 dashtype (7,6)",
};
static const char *const parabola_stroke = "linewidth 0.5 dashtype solid";

static const struct mark {
    enum ds_point_kind kind;
    const char *label;
    int shape; /* gnuplot's point type */
} marks[] = {
    {DS_POINT_HOPF, "Hopf point", 7},     {DS_POINT_FOLD, "fold", 5},
    {DS_POINT_TORUS, "torus", 13},        {DS_POINT_DOUBLING, "period doubling", 11},
    {DS_POINT_BRANCHING, "branching", 9}, {DS_POINT_NEUTRAL, "neutral limit", 2},
};

struct canvas {
    struct ds_script script;
    const struct ds_diagram *diagram;
    struct ds_scale x, y;
    double left;
    double foot, height; /* of the footer, above which all places are counted; and of the whole */
    double key_y;
    bool cut_short; /* a bistable range ends only because its branch does */
    bool stroked[DS_COUNT(strokes)], marked[DS_COUNT(marks)];
};

/* Beside more branches they would only confuse. */
static bool has_parabolas(const struct ds_diagram *diagram)
{
    return diagram->count <= 2;
}

static void add_place(struct canvas *canvas, double x, double y)
{
    ds_script_add(&canvas->script, " screen %.6f,%.6f ", x / DS_LAYOUT_WIDTH,
                  (canvas->foot + y) / canvas->height);
}

static void draw_text(struct canvas *canvas, const char *text, double room, double x, double y,
                      const char *placing)
{
    ds_script_add(&canvas->script, "set label ");
    ds_script_quote(&canvas->script, ds_label_fit(text, DS_FONT_NORMAL, room).text);
    ds_script_add(&canvas->script, " at");
    add_place(canvas, x, y);
    ds_script_add(&canvas->script, "%s font ',%d' front\n", placing, DS_FONT_NORMAL);
}

static void draw_axis(struct canvas *canvas, char name, const struct ds_axis *axis,
                      const struct ds_scale *scale)
{
    char text[DS_TEXT_SIZE];

    ds_script_add(&canvas->script,
                  "set %crange [%.17g:%.17g]\nset %ctics %.17g\nset format %c '%%.%dh'\n", name,
                  scale->min, scale->max, name, scale->step, name, scale->digits);
    ds_text_copy(text, sizeof text, axis->label);
    if (*scale->unit.text)
        ds_text_append(text, sizeof text, " (%s)", scale->unit.text);
    if (name == 'x')
        draw_text(canvas, text, RIGHT - canvas->left, (canvas->left + RIGHT) / 2, 9, "center");
    else
        draw_text(canvas, text, TOP - BOTTOM, 10, (TOP + BOTTOM) / 2, "center rotate by 90");
}

static void add_key_text(struct canvas *canvas, const char *text)
{
    draw_text(canvas, text, KEY_ROOM, RIGHT + 30, canvas->key_y, "left");
    canvas->key_y -= 12;
}

static void add_key_line(struct canvas *canvas, const char *text, const char *colour,
                         const char *stroke)
{
    ds_script_add(&canvas->script, "set arrow from");
    add_place(canvas, RIGHT + 9, canvas->key_y);
    ds_script_add(&canvas->script, "to");
    add_place(canvas, RIGHT + 26, canvas->key_y);
    ds_script_add(&canvas->script, "nohead linecolor '%s' %s\n", colour, stroke);
    add_key_text(canvas, text);
}

static void add_mark_style(struct canvas *canvas, const struct mark *mark, const char *colour)
{
    ds_script_add(&canvas->script, "point pointtype %d pointsize 0.55 linecolor '%s' front\n",
                  mark->shape, colour);
}

static void draw_key(struct canvas *canvas, bool shaded)
{
    const struct ds_diagram *diagram = canvas->diagram;
    char whose[DS_TEXT_SIZE];

    canvas->key_y = TOP - 5;
    for (size_t i = 0; i < diagram->count; i++)
        add_key_line(canvas, diagram->curves[i].label, colours[i], strokes[DS_ORBIT_STABLE]);
    add_key_line(canvas, "equilibrium", "black", strokes[DS_ORBIT_STABLE]);
    if (has_parabolas(diagram))
        add_key_line(canvas, "normal form", "#808080", parabola_stroke);

    canvas->key_y -= 6;
    add_key_line(canvas, "stable", "#505050", strokes[DS_ORBIT_STABLE]);
    add_key_line(canvas, "unstable", "#505050", strokes[DS_ORBIT_UNSTABLE]);
    if (canvas->stroked[DS_ORBIT_UNKNOWN])
        add_key_line(canvas, "not determined", "#505050", strokes[DS_ORBIT_UNKNOWN]);

    canvas->key_y -= 6;
    for (size_t i = 0; i < DS_COUNT(marks); i++) {
        if (!canvas->marked[i])
            continue;
        ds_script_add(&canvas->script, "set label '' at");
        add_place(canvas, RIGHT + 17.5, canvas->key_y);
        add_mark_style(canvas, &marks[i], "#505050");
        add_key_text(canvas, marks[i].label);
    }
    if (shaded) {
        ds_script_add(&canvas->script, "set object rectangle from");
        add_place(canvas, RIGHT + 9, canvas->key_y - 4);
        ds_script_add(&canvas->script, "to");
        add_place(canvas, RIGHT + 26, canvas->key_y + 4);
        ds_script_add(&canvas->script, "noclip " SHADE "\n");
        add_key_text(canvas, canvas->cut_short ? "bistable, at least" : "bistable");
        ds_text_format(whose, sizeof whose, "(%s)", diagram->curves[0].label);
        if (diagram->count > 1)
            add_key_text(canvas, whose);
    }
}

static bool draw_bistable(struct canvas *canvas)
{
    const struct ds_diagram *diagram = canvas->diagram;
    const struct ds_branch *branch = diagram->curves[0].branch;
    struct ds_stretches stretches = ds_branch_bistable(branch, diagram->stable);
    double end = branch->points[branch->count - 1].t;

    for (size_t i = 0; i < stretches.count && branch->end != DS_END_RANGE; i++)
        canvas->cut_short |= stretches.of[i].from == end || stretches.of[i].to == end;
    for (size_t i = 0; i < stretches.count; i++)
        ds_script_add(
            &canvas->script,
            "set object rectangle from first %.15g, graph 0 to first %.15g, graph 1 " SHADE "\n",
            ds_scale_value(&canvas->x, stretches.of[i].from),
            ds_scale_value(&canvas->x, stretches.of[i].to));
    return stretches.count > 0;
}

static void draw_marks(struct canvas *canvas, size_t curve)
{
    const struct ds_branch *branch = canvas->diagram->curves[curve].branch;

    for (size_t i = 0; i < branch->count; i++) {
        const struct ds_branch_point *point = &branch->points[i];

        if (ds_scale_place(&canvas->y, ds_point_amplitude(point)) > 1)
            continue;

        canvas->stroked[point->floquet.stability] = true;
        for (size_t k = 0; k < DS_COUNT(marks); k++) {
            if (marks[k].kind != point->kind)
                continue;
            canvas->marked[k] = true;
            ds_script_add(&canvas->script, "set label '' at %.15g,%.15g ",
                          ds_scale_value(&canvas->x, point->t),
                          ds_scale_value(&canvas->y, ds_point_amplitude(point)));
            add_mark_style(canvas, &marks[k],
                           point->kind == DS_POINT_HOPF ? "black" : colours[curve]);
        }
    }
}

static void add_point(struct canvas *canvas, double t, double amplitude)
{
    ds_script_add(&canvas->script, "%.15g %.15g\n", ds_scale_value(&canvas->x, t),
                  ds_scale_value(&canvas->y, amplitude));
}

/* A stretch between two points has the stability of the first. */
static void add_orbits(struct canvas *canvas, const struct ds_branch *branch,
                       enum ds_orbit_stability stability)
{
    bool drawing = false;

    for (size_t i = 0; i < branch->count; i++) {
        const struct ds_branch_point *point = &branch->points[i];
        bool wanted = point->floquet.stability == stability;

        if (drawing || wanted)
            add_point(canvas, point->t, ds_point_amplitude(point));
        if (drawing && !wanted)
            ds_script_add(&canvas->script, "\n");
        drawing = wanted;
    }
    ds_script_add(&canvas->script, "e\n");
}

/* As far as the branch's first fold or its end, in amplitude. */
static void add_parabola(struct canvas *canvas, const struct ds_diagram_curve *curve)
{
    const struct ds_branch *branch = curve->branch;
    double top = 0;

    for (size_t i = 0; i < branch->count && branch->points[i].kind != DS_POINT_FOLD; i++)
        top = fmax(top, (branch->points[i].max - branch->points[i].min) / 2);

    for (int k = 0; k <= 400 && has_parabolas(canvas->diagram) && isfinite(branch->form.delta);
         k++) {
        double swing = top * k / 400;

        add_point(canvas, branch->form.t - branch->form.delta * pow(swing / curve->length / 2, 2),
                  fabs(branch->points[0].rest) + swing);
    }
    ds_script_add(&canvas->script, "e\n");
}

/* That of the branch's nearest point. */
static double rest_at(const struct ds_branch *branch, double t)
{
    const struct ds_branch_point *nearest = branch->points;

    for (size_t i = 1; i < branch->count; i++) {
        if (fabs(branch->points[i].t - t) < fabs(nearest->t - t))
            nearest = &branch->points[i];
    }
    return fabs(nearest->rest);
}

static void add_equilibrium(struct canvas *canvas, bool stable)
{
    const struct ds_diagram *diagram = canvas->diagram;
    const struct ds_stretches *stretches = diagram->stable;

    for (size_t i = 0; i < stretches->count + !stable; i++) {
        struct ds_stretch stretch = {i > 0 ? stretches->of[i - 1].to : diagram->judged.from,
                                     i < stretches->count ? stretches->of[i].from
                                                          : diagram->judged.to};

        if (stable)
            stretch = stretches->of[i];
        for (int k = 0; k <= 20 && stretch.from < stretch.to; k++) {
            double t = stretch.from + (stretch.to - stretch.from) * k / 20;

            add_point(canvas, t, rest_at(diagram->curves[0].branch, t));
        }
        ds_script_add(&canvas->script, "\n");
    }
    ds_script_add(&canvas->script, "e\n");
}

static void declare_line(struct canvas *canvas, const char *colour, const char *stroke)
{
    ds_script_add(&canvas->script, ", '-' with lines linecolor '%s' %s", colour, stroke);
}

static void plot(struct canvas *canvas)
{
    const struct ds_diagram *diagram = canvas->diagram;

    ds_script_add(&canvas->script, "plot NaN");
    declare_line(canvas, "black", strokes[DS_ORBIT_STABLE]);
    declare_line(canvas, "black", strokes[DS_ORBIT_UNSTABLE]);
    for (size_t i = diagram->count; i-- > 0;) {
        declare_line(canvas, "#808080", parabola_stroke);
        for (size_t k = 0; k < DS_COUNT(strokes); k++)
            declare_line(canvas, colours[i], strokes[k]);
    }
    ds_script_add(&canvas->script, "\n");

    add_equilibrium(canvas, true);
    add_equilibrium(canvas, false);
    for (size_t i = diagram->count; i-- > 0;) {
        add_parabola(canvas, &diagram->curves[i]);
        for (size_t k = 0; k < DS_COUNT(strokes); k++)
            add_orbits(canvas, diagram->curves[i].branch, (enum ds_orbit_stability)k);
    }
}

/* The amplitude's axis begins a little below zero, so that the equilibrium stands clear of it. */
static void fit_scales(struct canvas *canvas)
{
    const struct ds_diagram *diagram = canvas->diagram;
    struct ds_axis y = diagram->y;

    y.min = -0.03 * y.max;
    canvas->x = ds_scale_fit(&diagram->x, DS_EXTENT_EMPTY, 7, 0);
    canvas->y = ds_scale_fit(&y, DS_EXTENT_EMPTY, 8, 0);
    canvas->left = 26 + ds_scale_tick_width(&canvas->y, DS_FONT_NORMAL);
}

bool ds_diagram_save(const struct ds_diagram *diagram, const char *path, struct ds_error *error)
{
    const struct ds_picture_format *format = ds_picture_format_of(path, error);
    struct canvas canvas = {.diagram = diagram};
    struct ds_stamp stamp;

    ds_stamp_make(&stamp, NULL);
    canvas.foot = ds_footer_height(&stamp);
    canvas.height = canvas.foot + HEIGHT + (diagram->title ? TITLE_ROOM : 0);
    if (!format || !ds_script_begin(&canvas.script, format, DS_LAYOUT_WIDTH, canvas.height, error))
        return false;

    fit_scales(&canvas);
    ds_script_add(&canvas.script,
                  "set minussign\nunset key\nset clip two\nset border linewidth 0.5\n"
                  "set tics out nomirror scale 0.5,0.25\n"
                  "set xtics offset 0,0.3\nset ytics offset 0.5,0\n"
                  "set lmargin at screen %.6f\nset rmargin at screen %.6f\n"
                  "set bmargin at screen %.6f\nset tmargin at screen %.6f\n",
                  canvas.left / DS_LAYOUT_WIDTH, RIGHT / DS_LAYOUT_WIDTH,
                  (canvas.foot + BOTTOM) / canvas.height, (canvas.foot + TOP) / canvas.height);
    draw_axis(&canvas, 'x', &diagram->x, &canvas.x);
    draw_axis(&canvas, 'y', &diagram->y, &canvas.y);
    for (size_t i = diagram->count; i-- > 0;)
        draw_marks(&canvas, i);
    draw_key(&canvas, draw_bistable(&canvas));
    if (diagram->title)
        draw_text(&canvas, diagram->title, RIGHT - canvas.left, canvas.left, HEIGHT + 2, "left");
    ds_script_stamp(&canvas.script, &stamp, canvas.height);
    plot(&canvas);
    return ds_script_run(&canvas.script, path, error);
}
