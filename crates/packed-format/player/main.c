/* Plays the .snw file that follows it in the ROM. The stick orbits, and with Z held it zooms. A and
 * B, or right and left, change the clip. Start pauses. */
#include "machine.h"
#include "rdp.h"
#include "report.h"
#include "scene.h"
#include "text.h"

/* Where rom.rs puts the settings, and the file after them. */
enum { SETTINGS = 0x11000, SETTINGS_BYTES = 16 };
#define PI 3.14159265f

typedef struct {
    uint32_t size;
    int32_t report; /* The frame to hold and report on, or -1. */
} settings;

typedef struct {
    character who;
    camera view;
    float fitting; /* The camera's pixels to a unit before any zoom. */
    int clip, paused, held;
    float seconds;
    uint32_t frame_ticks;
} player;

static void *take(uint32_t *next, uint32_t bytes) {
    void *memory = cached(*next);
    *next += (bytes + 15) & ~15u;
    return memory;
}

/* Returns the ticks that sampling and the matrices took. */
static uint32_t animate(player *now) {
    const uint32_t start = ticks();
    character *who = &now->who;
    if (who->model.clip_count) snw_sample(&who->model, now->clip, now->seconds, who->pose);
    else snw_rest(&who->model, who->pose);
    snw_matrices(&who->model, who->pose, who->matrices);
    const uint32_t posed = ticks();
    snw_skin(&who->model, who->matrices, who->vertices);
    return posed - start;
}

/* Centres the character, and has it take up `share` of the screen. */
static void frame_character(player *now, float share) {
    float low[3], high[3];
    animate(now);
    look_at(&now->who, &now->view, low, high);
    follow(&now->view, low, high, 1.0f);
    const float across = (high[0] - low[0]) / WIDTH, down = (high[1] - low[1]) / HEIGHT;
    now->fitting = now->view.pixels = share / ((across > down ? across : down) + 1e-9f);
}

static float within(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}

static float stick(int reading) { return reading > -8 && reading < 8 ? 0.0f : (float)reading / 80; }

static void obey(player *now, controller pad, float elapsed) {
    const int pressed = pad.buttons & ~now->held, clips = now->who.model.clip_count;
    const int step =
        !!(pressed & (BUTTON_A | BUTTON_RIGHT)) - !!(pressed & (BUTTON_B | BUTTON_LEFT));
    camera *view = &now->view;
    now->held = pad.buttons;
    now->paused ^= !!(pressed & BUTTON_START);
    view->yaw -= 3 * elapsed * stick(pad.x);
    view->yaw += view->yaw > PI ? -2 * PI : view->yaw < -PI ? 2 * PI : 0;
    if (pad.buttons & BUTTON_Z)
        view->pixels = within(view->pixels * (1 + 2 * elapsed * stick(pad.y)), now->fitting / 4,
                              now->fitting * 5);
    else view->pitch = within(view->pitch - 2 * elapsed * stick(pad.y), -PI / 2, PI / 2);
    if (!clips) return;
    if (step) now->clip = (now->clip + clips + step) % clips, now->seconds = 0;
    snw_clip clip;
    snw_get_clip(&now->who.model, now->clip, &clip);
    if (!now->paused) now->seconds += elapsed;
    if (now->seconds > clip.seconds)
        now->seconds = now->seconds < 2 * clip.seconds ? now->seconds - clip.seconds : 0;
}

static uint32_t *draw_labels(uint32_t *list, const player *now) {
    const int32_t tenths = (int32_t)(now->frame_ticks / (TICKS_PER_SECOND / 10000));
    char time[24];
    snw_clip clip = {"Rest shape", 1, 1, 0};
    if (now->who.model.clip_count) snw_get_clip(&now->who.model, now->clip, &clip);
    put_text(put_number(put_text(put_number(time, tenths / 10), "."), tenths % 10), " ms");
    return draw_text(draw_text(rdp_ink(list), 20, 16, clip.name), 20, HEIGHT - 26, time);
}

static uint32_t *draw(uint32_t *list, player *now, uint32_t frame_buffer, float elapsed) {
    float low[3], high[3];
    look_at(&now->who, &now->view, low, high);
    list = rdp_clear(list, frame_buffer, FRAME_BUFFERS + 2 * FRAME_BUFFER_BYTES);
    list = draw_character(list, &now->who, &now->view, low, high);
    /* A character that has jumped far, as when a walk starts again, is caught up with at once. */
    const float off =
        (__builtin_fabsf(low[0] + high[0]) + __builtin_fabsf(low[1] + high[1])) * now->fitting;
    follow(&now->view, low, high, off > HEIGHT ? 1.0f : 4 * elapsed);
    return rdp_finish(draw_labels(list, now));
}

int main(void) {
    static player now = {.view = {.yaw = 35 * PI / 180, .pitch = 10 * PI / 180}};
    character *who = &now.who;
    uint32_t next = FREE_MEMORY;
    start_machine();
    const settings *asked = take(&next, SETTINGS_BYTES);
    read_cartridge(cached(FREE_MEMORY), SETTINGS, SETTINGS_BYTES);
    void *file = take(&next, asked->size);
    read_cartridge(file, SETTINGS + SETTINGS_BYTES, asked->size);
    if (snw_open(&who->model, file, asked->size) != SNW_OK) {
        print("the model is damaged");
        for (;;) {}
    }
    who->pose = take(&next, (uint32_t)who->model.node_count * sizeof *who->pose);
    who->matrices = take(&next, (uint32_t)who->model.node_count * sizeof *who->matrices);
    who->vertices = take(&next, (uint32_t)who->model.vertex_count * sizeof *who->vertices);
    who->seen = take(&next, (uint32_t)who->model.vertex_count * sizeof *who->seen);
    uint32_t *list = cached(next);

    const int reports = asked->report >= 0;
    if (reports && who->model.clip_count) {
        snw_clip clip;
        snw_get_clip(&who->model, 0, &clip);
        now.seconds = (float)asked->report / clip.rate;
        now.paused = 1;
    }
    frame_character(&now, reports ? 0.94f : 0.8f);
    if (reports) report_skin(who);

    for (uint32_t frame = 0, last = ticks();; frame++) {
        const uint32_t start = ticks(),
                       frame_buffer = FRAME_BUFFERS + frame % 2 * FRAME_BUFFER_BYTES;
        const float elapsed = within((float)(int32_t)(start - last) / TICKS_PER_SECOND, 0.0f, 0.2f);
        last = start;
        obey(&now, read_controller(), elapsed);
        const uint32_t animating = ticks(), posing = animate(&now), animated = ticks();
        run_list(list, draw(list, &now, frame_buffer, elapsed));
        now.frame_ticks = ticks() - start;
        if (reports && frame == 1) {
            report_count("pose", posing);
            report_count("skin", animated - animating - posing);
            report_count("frame", now.frame_ticks);
        }
        show(frame_buffer);
    }
}
