/* Plays the .snw file that follows it in the ROM. The stick orbits, and with Z held it zooms. A and
 * B, or right and left, change the clip. Start pauses. */
#include "geometry.h"
#include "list.h"
#include "machine.h"
#include "rdp.h"
#include "report.h"
#include "scene.h"
#include "text.h"

/* Where rom.rs puts the settings, and the file after them. */
enum { SETTINGS = 0x11000, SETTINGS_BYTES = 16 };
enum { FRAMES_IN_A_LINE = 16 };

typedef struct {
    uint32_t size;
    int32_t report; /* The frame to hold and report on, or -1. */
} settings;

typedef struct {
    character who;
    camera view;
    int clip; /* -1 for the rest pose. */
    int paused, held;
    float seconds;
    uint32_t frame_ticks;
} player;

/* Ticks, summed over the frames since the last line. */
typedef struct {
    uint32_t cpu, rsp, frame;
} costs;

static float stick(int reading) { return reading > -8 && reading < 8 ? 0.0f : (float)reading / 80; }

static void move_camera(camera *view, controller pad, float elapsed) {
    view->yaw -= 3 * elapsed * stick(pad.x);
    view->yaw += view->yaw > PI ? -2 * PI : view->yaw < -PI ? 2 * PI : 0;
    if (pad.buttons & BUTTON_Z)
        view->zoom = clamp(view->zoom * (1 + 2 * elapsed * stick(pad.y)), 0.25f, 5.0f);
    else view->pitch = clamp(view->pitch - 2 * elapsed * stick(pad.y), -PI / 2, PI / 2);
}

static void advance(player *now, controller pad, float elapsed) {
    const int pressed = pad.buttons & ~now->held, clips = now->who.model.clip_count;
    const int step =
        !!(pressed & (BUTTON_A | BUTTON_RIGHT)) - !!(pressed & (BUTTON_B | BUTTON_LEFT));
    now->held = pad.buttons;
    now->paused ^= !!(pressed & BUTTON_START);
    if (!clips) return;
    if (step) {
        now->clip = (now->clip + clips + step) % clips;
        now->seconds = 0;
        fit_clip(&now->view, &now->who, now->clip);
    }
    snw_clip clip;
    snw_get_clip(&now->who.model, now->clip, &clip);
    if (!now->paused) now->seconds += elapsed;
    if (now->seconds > clip.seconds)
        now->seconds = now->seconds < 2 * clip.seconds ? now->seconds - clip.seconds : 0;
}

static void draw_labels(const player *now) {
    const int32_t tenths = microseconds(now->frame_ticks) / 100;
    char time[24];
    snw_clip clip = {"Rest shape", 1, 1, 0};
    if (now->clip >= 0) snw_get_clip(&now->who.model, now->clip, &clip);
    put_text(put_number(put_text(put_number(time, tenths / 10), "."), tenths % 10), " ms");
    rdp_ink();
    draw_text(20, 16, clip.name);
    draw_text(20, HEIGHT - 26, time);
}

static void run_frame(player *now, uint32_t frame_buffer, float elapsed) {
    rdp_clear(frame_buffer, FRAME_BUFFERS + 2 * FRAME_BUFFER_BYTES);
    const controller pad = read_controller();
    move_camera(&now->view, pad, elapsed);
    advance(now, pad, elapsed);
    animate(&now->who, now->clip, now->seconds);
    follow(&now->view, &now->who, elapsed);
    draw_character(&now->who, &now->view);
    draw_labels(now);
    rdp_finish();
}

static void print_means(costs sum) {
    char line[80], *end = put_text(line, "sinew: cpu ");
    end = put_text(put_number(end, microseconds(sum.cpu / FRAMES_IN_A_LINE)), " us, rsp ");
    end = put_text(put_number(end, microseconds(sum.rsp / FRAMES_IN_A_LINE)), " us, frame ");
    put_text(put_number(end, microseconds(sum.frame / FRAMES_IN_A_LINE)), " us");
    print(line);
}

static void hold_and_report(player *now, int frame) {
    if (now->clip >= 0) {
        snw_clip clip;
        snw_get_clip(&now->who.model, now->clip, &clip);
        now->seconds = least((float)frame / clip.rate, clip.seconds);
    }
    now->paused = 1;
    report(&now->who, now->seconds);
    animate(&now->who, now->clip, now->seconds);
    fit_pose(&now->view, &now->who);
}

static void load(player *now) {
    settings *asked = allocate(SETTINGS_BYTES);
    read_cartridge(asked, SETTINGS, SETTINGS_BYTES);
    void *file = allocate(asked->size);
    read_cartridge(file, SETTINGS + SETTINGS_BYTES, asked->size);
    if (!open_character(&now->who, file, asked->size)) stop("the model is damaged");
    now->clip = now->who.model.clip_count ? 0 : -1;
    if (asked->report >= 0) hold_and_report(now, asked->report);
    else fit_clip(&now->view, &now->who, now->clip);
}

int main(void) {
    static player now = {.view = {.yaw = 35 * PI / 180, .pitch = 10 * PI / 180, .zoom = 1}};
    start_machine();
    list_start();
    load(&now);
    costs sum = {0, 0, 0};
    for (uint32_t frame = 1, last = ticks();; frame++) {
        const uint32_t start = ticks();
        const uint32_t frame_buffer = FRAME_BUFFERS + frame % 2 * FRAME_BUFFER_BYTES;
        const float elapsed = clamp((float)(int32_t)(start - last) / TICKS_PER_SECOND, 0.0f, 0.2f);
        last = start;
        run_frame(&now, frame_buffer, elapsed);
        now.frame_ticks = ticks() - start;
        sum.cpu += now.who.cpu_ticks;
        sum.rsp += now.who.rsp_ticks;
        sum.frame += now.frame_ticks;
        show(frame_buffer);
        if (frame % FRAMES_IN_A_LINE == 0) {
            print_means(sum);
            sum = (costs){0, 0, 0};
        }
        stop_if_reset();
    }
}
