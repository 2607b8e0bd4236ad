#pragma once
int host_setting();
