/* Three characters that share one model. The stick turns them, and A changes the clip.
 * MIT or Apache-2.0, at your option. */
#include "sinew_t3d.h"

enum { FRAMES = 3, COUNT = 3 };
/* How tall a character is in the world, whatever its size in metres. */
#define HEIGHT 100.0f

static snw_t3d_model model;
static snw_t3d_character characters[COUNT];

static void start_frame(T3DViewport *viewport) {
    const T3DVec3 eye = {{0, 70, 190}}, target = {{0, 50, 0}}, up = {{0, 1, 0}};
    const T3DVec3 sun = {{-0.4f, 0.6f, 0.7f}};
    t3d_viewport_set_projection(viewport, T3D_DEG_TO_RAD(50.0f), 40.0f, 1000.0f);
    t3d_viewport_look_at(viewport, &eye, &target, &up);

    rdpq_attach(display_get(), display_get_zbuf());
    t3d_frame_start();
    t3d_viewport_attach(viewport);
    t3d_screen_clear_color(RGBA32(60, 70, 90, 255));
    t3d_screen_clear_depth();
    t3d_light_set_ambient((uint8_t[4]){110, 110, 110, 255});
    t3d_light_set_directional(0, (uint8_t[4]){145, 145, 145, 255}, &sun);
    t3d_light_set_count(1);
}

/* From the vertices' units to the world's. */
static float world_scale(void) {
    snw_bounds rest = {.high = {0, 1.8f * model.core.units_per_metre, 0}};
    snw_get_bounds(&model.core, -1, &rest);
    return HEIGHT / fmaxf((rest.high[1] - rest.low[1]) * model.scale, 1.0f);
}

int main(void) {
    debug_init_isviewer();
    dfs_init(DFS_DEFAULT_LOCATION);
    display_init(RESOLUTION_320x240, DEPTH_16_BPP, FRAMES, GAMMA_NONE, FILTERS_RESAMPLE_ANTIALIAS);
    joypad_init();
    rdpq_init();
    t3d_init((T3DInitParams){0});

    const char *error = snw_t3d_load(&model, "rom:/character.snw", SNW_T3D_OWN_UNITS);
    assertf(!error, "character.snw: %s", error);
    for (int at = 0; at < COUNT; at++) snw_t3d_create(&characters[at], &model, FRAMES);

    T3DViewport viewport = t3d_viewport_create_buffered(FRAMES);
    T3DMat4FP *places = malloc_uncached(FRAMES * COUNT * sizeof *places);
    const float scale = world_scale();
    int clip = model.core.clip_count > 0 ? 0 : -1;
    float turn = 0.0f;

    for (int frame = 0;; frame = (frame + 1) % FRAMES) {
        joypad_poll();
        turn -= 0.001f * joypad_get_inputs(JOYPAD_PORT_1).stick_x;
        if (clip >= 0 && joypad_get_buttons_pressed(JOYPAD_PORT_1).a)
            clip = (clip + 1) % model.core.clip_count;
        const float seconds = 0.001f * (float)get_ticks_ms();

        start_frame(&viewport);
        for (int at = 0; at < COUNT; at++) {
            const float side = (float)(at - COUNT / 2);
            T3DMat4FP *place = &places[frame * COUNT + at];
            t3d_mat4fp_from_srt_euler(place, (float[3]){scale, scale, scale},
                                      (float[3]){0, turn - 0.6f * side, 0},
                                      (float[3]){70 * side, 0, 0});
            snw_t3d_update(&characters[at], clip, seconds + 0.3f * side);
            t3d_matrix_push(place);
            snw_t3d_draw(&characters[at]);
            t3d_matrix_pop(1);
        }
        rdpq_detach_show();
    }
}
