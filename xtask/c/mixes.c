/* Plays each line of its input with the player, and prints the sockets and the morphs' weights. A
 * line is: `fade`, `mask` or `add`; a clip and the seconds that it plays alone; a second clip and
 * the seconds that both play; the second one's share by then; and the node of the mask. */
#include <string.h>

#include "posing.h"

static void print_pose(const snw_joint *pose) {
    static snw_matrix matrices[MOST_NODES];
    snw_matrices(&body, pose, matrices);
    for (int node = 0; node < body.node_count - body.morph_count; node++) {
        snw_matrix socket;
        snw_socket(&body, matrices, node, &socket);
        printf("%s\t", snw_node_name(&body, node));
        for (int at = 0; at < 12; at++)
            printf(" %f", (double)(socket.m[at % 3][at / 3] / (at < 9 ? 1 : body.units_per_metre)));
        printf("\n");
    }
    for (int morph = 0; morph < body.morph_count; morph++)
        printf("%s\t %f\n", snw_morph_name(&body, morph),
               (double)snw_get_morph(&body, pose, morph));
    printf("\n");
}

int main(int argc, char **argv) {
    char kind[8], first[64], second[64], node[64];
    float alone, both, share;
    open_character(argc, argv);
    while (scanf("%7s %63s %f %63s %f %f %63s", kind, first, &alone, second, &both, &share, node) ==
           7) {
        static whole_pose pose;
        float mask[MOST_NODES] = {0};
        snw_player player;
        const int is_fade = strcmp(kind, "fade") == 0;
        start(&player);
        snw_play(&player, 0, &moves, snw_find_clip(&moves, first), SNW_HOLD, 0.0f);
        snw_advance(&player, alone, pose);
        snw_play(&player, is_fade ? 0 : 1, &moves, snw_find_clip(&moves, second), SNW_HOLD,
                 is_fade ? both / share : 0.0f);
        snw_set_mask(&body, snw_find_node(&body, node), 1.0f, mask);
        player.layers[1].mask = strcmp(kind, "mask") == 0 ? mask : NULL;
        player.layers[1].is_additive = strcmp(kind, "add") == 0;
        player.layers[1].weight = share;
        snw_advance(&player, both, pose);
        print_pose(pose);
    }
    return 0;
}
