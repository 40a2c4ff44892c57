<?php
define('WP_INSTALLING', true);
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

$user = wp_install('Blog', 'ada', 'ada@example.com', false, '', getenv('WP_PASSWORD'))['user_id'];
// Avatars come from another host.
update_option('show_avatars', 0);
$preferences = ['core/edit-post' => ['welcomeGuide' => false], '_modified' => date('c')];
update_user_meta($user, 'wp_persisted_preferences', $preferences);
